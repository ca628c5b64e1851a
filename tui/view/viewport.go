package view

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/viewport"
)

// Viewport scrolls a pane or a dialog. The cockpit moves it, and drawing gives it its size and its lines.
type Viewport struct {
	viewport.Model
	lines []string
}

// Scroll moves down by so many lines, or up for a negative number.
func (v *Viewport) Scroll(by int) { v.SetYOffset(v.YOffset + by) }

// fill sets the content only if it has changed, since that measures every line.
func (v *Viewport) fill(lines []string, width, height int) {
	v.Width, v.Height = width, max(0, height)
	if !slices.Equal(lines, v.lines) {
		v.lines = lines
		v.SetContent(strings.Join(lines, "\n"))
	}
	v.Scroll(0)
}

// visible is the lines in view, each as wide as the viewport, and where they are among all.
func (v *Viewport) visible() ([]string, Scroll) {
	window := Scroll{Top: v.YOffset, Shown: v.Height, Total: len(v.lines)}
	return strings.Split(v.View(), "\n")[:min(window.Shown, window.Total)], window
}
