// Package view draws the cockpit from plain data and a size. It does no I/O.
// Text may come from anywhere: all of it is made safe here, on its way to the screen.
package view

import (
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/lipgloss"

	"pablo/core/board"
	"pablo/core/timeline"
	"pablo/themes"
	"pablo/tui/cells"
)

// Painter draws in one theme, at one moment.
type Painter struct {
	Now time.Time
	*styles
}

type styles struct {
	theme                               *themes.Theme
	glyphs                              themes.Glyphs
	plain, strong, muted, faint, accent style
	key, badge, added, removed, bar     style
	tones                               [board.Bad + 1]style
	code, underlined                    style
	help                                help.Model
	codeStyles                          func() *codeStyles
	// reverses is set where a highlight is reverse video, which is too bright for anything but the selection.
	reverses bool
}

// NewPainter prepares a theme for drawing.
func NewPainter(theme *themes.Theme) Painter {
	l := &styles{
		theme: theme, glyphs: theme.Glyphs, help: newHelp(theme),
		plain: styleOf(theme.Text), strong: styleOf(theme.Strong), muted: styleOf(theme.Muted), faint: styleOf(theme.Faint), accent: styleOf(theme.Accent),
		key: styleOf(theme.Key), badge: styleOf(theme.Badge), bar: styleOf(theme.Plain.Reverse(true)),
		code: styleOf(theme.Code), underlined: styleOf(theme.Key.Underline(true)), reverses: theme.Selected.GetReverse(),
		added: styleOf(theme.DiffAdded), removed: styleOf(theme.DiffRemoved),
	}
	l.codeStyles = sync.OnceValue(func() *codeStyles { return newCodeStyles(theme) })
	for tone := range l.tones {
		l.tones[tone] = styleOf(theme.Tone(board.Tone(tone)))
	}
	return Painter{styles: l}
}

// style is the escapes of a lipgloss style, rendered once, since a frame uses each hundreds of times.
type style struct{ before, after string }

func styleOf(from lipgloss.Style) style {
	before, after, _ := strings.Cut(from.Render("x"), "x")
	return style{before, after}
}

func (i style) on(s string) string {
	if s == "" {
		return ""
	}
	return i.before + s + i.after
}

func (p Painter) safe(s string) string {
	return strings.ReplaceAll(cells.Safe(s), "…", p.glyphs.Ellipsis)
}

func (p Painter) line(s string) string {
	return strings.ReplaceAll(cells.Line(s), "…", p.glyphs.Ellipsis)
}

func (p Painter) fit(s string, width int) string { return cells.Fit(s, width, p.glyphs.Ellipsis) }

func (p Painter) cut(s string, width int) string { return cells.Truncate(s, width, p.glyphs.Ellipsis) }

func (p Painter) rule(width int) string {
	return p.faint.on(strings.Repeat(p.glyphs.Rule, max(0, width)))
}

// leftAndRight puts right at the end of the line, and shortens left to make room.
func (p Painter) leftAndRight(left, right string, width int) string {
	return p.fit(left, width-cells.Width(right)) + right
}

// dotted joins the parts that are not empty.
func (p Painter) dotted(parts ...string) string {
	return cells.Join(p.muted.on(" "+p.glyphs.Separator+" "), parts...)
}

// selected draws a line of the width given, which begins with the selection's bar.
func (p Painter) selected(line string, width int) string {
	bar, line := p.accent.on(p.glyphs.Selection), p.fit(line, width-1)
	if p.reverses {
		return bar + p.theme.Highlight(line)
	}
	return p.theme.Highlight(bar + line)
}

// sentence is one of pablo's own, where backquotes mark a name or a command.
func (p Painter) sentence(in style, s string) string {
	parts := strings.Split(strings.TrimSpace(p.safe(s)), "`")
	if len(parts)%2 == 0 || p.code == (style{}) {
		return in.on(strings.Join(parts, "`"))
	}
	for i, part := range parts {
		parts[i] = [2]style{in, p.code}[i%2].on(part)
	}
	return strings.Join(parts, "")
}

// note is one line of muted text.
func (p Painter) note(s string) string { return p.muted.on(p.line(s)) }

func (p Painter) mark(tone board.Tone) string { return p.tones[tone].on(p.theme.Mark(tone)) }

func (p Painter) age(since time.Time) string { return board.Since(p.Now, since) }

func (p Painter) ago(since time.Time) string { return board.Ago(p.Now, since) }

// Clock is a time of day, with its date unless that is today's.
func (p Painter) Clock(t time.Time) string { return board.Clock(p.Now, t) }

func tokens(count int) string {
	if count <= 0 {
		return ""
	}
	return timeline.Tokens(count) + " tok"
}
