// Package listing is the text that commands print. No result ends in a newline.
package listing

import (
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"pablo/core/board"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/themes"
	"pablo/tui/cells"
)

// Printer draws for one stream at one moment.
type Printer struct {
	theme *themes.Theme
	width int
	now   time.Time
}

// New takes the terminal's width. Zero means a pipe, where nothing is styled, truncated or wrapped.
func New(theme *themes.Theme, width int, now time.Time) Printer {
	if width <= 0 {
		theme = theme.On(themes.Terminal{})
	}
	return Printer{theme: theme, width: max(0, width), now: now}
}

// At is the printer for a later frame, which may have another width.
func (p Printer) At(width int, now time.Time) Printer {
	p.width, p.now = width, now
	return p
}

// Warning is a trouble that did not stop the command.
func (p Printer) Warning(message string) string {
	return p.theme.Warning.Bold(true).Render("warning:") + " " + strings.TrimSpace(text.Clean(message))
}

// Hint is what the user can do next. It is never wrapped, since it holds a command to copy.
func (p Printer) Hint(message string) string { return p.in(p.theme.Muted, message) }

// Progress is what is taking a moment. It fits one line, so that it can be erased.
func (p Printer) Progress(doing string) string {
	line := p.in(p.theme.Muted, doing+p.theme.Glyphs.Ellipsis)
	if p.piped() {
		return line
	}
	return cells.Truncate(line, p.width-1, p.theme.Glyphs.Ellipsis)
}

// Error is why a command failed. It is never wrapped, since its cure may be a command to copy.
func (p Printer) Error(message string) string {
	return p.theme.Bad.Bold(true).Render("error:") + " " + strings.TrimSpace(text.Clean(message))
}

func (p Printer) move(from, to string) string {
	return strings.TrimLeft(p.line(from)+" "+p.theme.Muted.Render(p.theme.Glyphs.Arrow)+" "+to, " ")
}

func (p Printer) state(state task.State, emoji string) string {
	return p.theme.Emoji(state, emoji) + " " + p.in(p.theme.Strong, string(state))
}

func (p Printer) piped() bool { return p.width == 0 }

// line makes outside text safe. A pipe has no columns to upset, so it keeps every emoji.
func (p Printer) line(s string) string {
	if p.piped() {
		return text.Line(s)
	}
	return cells.Line(s)
}

// in is outside text in a style. Nothing stays nothing, so that it can be left out.
func (p Printer) in(style lipgloss.Style, s string) string {
	s = p.line(s)
	if s == "" {
		return ""
	}
	return style.Render(s)
}

func (p Printer) remark(remark board.Remark) string {
	return p.in(p.theme.Tone(remark.Tone), remark.Text)
}

// verdict is a remark behind its mark.
func (p Printer) verdict(remark board.Remark) string {
	if remark.Text != "" {
		remark.Text = p.theme.Mark(remark.Tone) + " " + remark.Text
	}
	return p.remark(remark)
}

// hanging puts content after a prefix, and wraps it under itself.
func (p Printer) hanging(prefix, content string) []string {
	const narrowest = 16
	indent := cells.Width(prefix)
	switch {
	case p.piped():
		return []string{prefix + content}
	case p.width-indent < narrowest:
		return cells.Wrap(prefix+content, p.width)
	}
	return cells.Hang(prefix, cells.Wrap(content, p.width-indent))
}

func (p Printer) age(since time.Time) string {
	if since.IsZero() {
		return ""
	}
	return board.Age(p.now.Sub(since))
}

func (p Printer) ago(then time.Time) string {
	if then.IsZero() {
		return ""
	}
	return p.age(then) + " ago"
}

// dotted joins the parts that are not empty with the theme's separator.
func (p Printer) dotted(parts ...string) string {
	return cells.Join(" "+p.theme.Muted.Render(p.theme.Glyphs.Separator)+" ", parts...)
}

func spaced(parts ...string) string { return cells.Join(gap, parts...) }

// several reports whether the items are of more than one project, so that each must name its own.
func several[T any](items []T, project func(T) task.Project) bool {
	for _, item := range items {
		if project(item) != project(items[0]) {
			return true
		}
	}
	return false
}
