package tui

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// rendered is the model as Bubble Tea's renderer gets it. It makes up for two habits of that renderer.
type rendered struct {
	*model
	sized   bool
	updates int
}

// Update puts the first frame on the screen itself, where the renderer would keep it until its next tick.
func (r *rendered) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	_, cmd := r.model.Update(msg)
	r.updates++
	if _, sizing := msg.(tea.WindowSizeMsg); sizing && !r.sized {
		r.sized = true
		fmt.Fprint(r.Output, ansi.CursorHomePosition+strings.ReplaceAll(r.model.View(), "\n", "\r\n"))
	}
	return r, cmd
}

// View ends in resets, which show nothing. Their number varies, since the renderer keeps a frame that is the same as
// its last, and copies it at every tick for as long as the cockpit is idle.
func (r *rendered) View() string {
	const variants = 13
	return r.model.View() + strings.Repeat(ansi.ResetStyle, r.updates%variants)
}
