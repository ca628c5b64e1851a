// Package cells measures, cuts and wraps text in terminal cells. Styles survive, and any width will do.
package cells

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Width is how many cells a line takes. Frames are mostly styles and ASCII, which need no parser.
func Width(s string) (width int) {
	for s != "" {
		run, rest, styled := strings.Cut(s, "\x1b[")
		end := 0
		for end < len(rest) && rest[end] >= '0' && rest[end] <= ';' {
			end++
		}
		switch {
		case styled && !strings.HasPrefix(rest[end:], "m"), strings.IndexByte(run, ansi.ESC) >= 0:
			return width + ansi.StringWidth(s)
		case printableASCII(run):
			width += len(run)
		default:
			width += ansi.StringWidth(run)
		}
		s = strings.TrimPrefix(rest[end:], "m")
	}
	return width
}

func printableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Spaces is so many of them, or none for a negative count.
func Spaces(count int) string { return strings.Repeat(" ", max(0, count)) }

// Truncate cuts a line to at most width cells, ending in the ellipsis where that leaves room for some text.
func Truncate(s string, width int, ellipsis string) string {
	if width <= 0 {
		return ""
	}
	if Width(s) <= width {
		return s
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
