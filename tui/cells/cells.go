// Package cells measures, cuts and wraps text in terminal cells. Styles survive, and any width will do.
package cells

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Width is how many cells a line takes.
func Width(s string) int { return ansi.StringWidth(s) }

// Spaces is so many of them, or none for a negative count.
func Spaces(count int) string { return strings.Repeat(" ", max(0, count)) }

// Truncate cuts a line to at most width cells, ending in the ellipsis where that leaves room for some text.
func Truncate(s string, width int, ellipsis string) string {
	if width <= 0 {
		return ""
	}
	if Width(ellipsis) >= width {
		ellipsis = ""
	}
	return ansi.Truncate(s, width, ellipsis)
}

// Fit truncates or pads a line to exactly width cells.
func Fit(s string, width int, ellipsis string) string {
	s = Truncate(s, width, ellipsis)
	return s + Spaces(width-Width(s))
}

// FitRight is Fit with the padding in front.
func FitRight(s string, width int, ellipsis string) string {
	s = Truncate(s, width, ellipsis)
	return Spaces(width-Width(s)) + s
}

// Hang puts a lead before the first line and indents the others as far. It changes the lines in place.
func Hang(lead string, lines []string) []string {
	indent := Spaces(Width(lead))
	for i := range lines {
		lines[i], lead = lead+lines[i], indent
	}
	return lines
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
