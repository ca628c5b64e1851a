// Package view draws the cockpit from plain data and a size. It keeps no state and does no I/O.
// Text may come from anywhere: all of it is made safe here, on its way to the screen.
package view

import (
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"pablo/core/board"
	"pablo/core/timeline"
	"pablo/themes"
	"pablo/tui/cells"
)

// Painter draws in one theme, at one moment.
type Painter struct {
	Now time.Time
	*look
}

type look struct {
	theme                               *themes.Theme
	glyphs                              themes.Glyphs
	plain, strong, muted, faint, accent ink
	key, badge, added, removed, bar     ink
	tones                               [board.Bad + 1]ink
	code, underlined                    ink
	// reverses is set where a highlight is reverse video, which is too loud for anything but the selection.
	reverses bool
}

// NewPainter prepares a theme for drawing.
func NewPainter(theme *themes.Theme) Painter {
	l := &look{
		theme: theme, glyphs: theme.Glyphs,
		plain: inkOf(theme.Text), strong: inkOf(theme.Strong), muted: inkOf(theme.Muted), faint: inkOf(theme.Faint), accent: inkOf(theme.Accent),
		key: inkOf(theme.Key), badge: inkOf(theme.Badge), bar: inkOf(theme.Plain.Reverse(true)),
		code: inkOf(theme.Code), underlined: inkOf(theme.Key.Underline(true)), reverses: theme.Selected.GetReverse(),
		added: inkOf(theme.DiffAdded), removed: inkOf(theme.DiffRemoved),
	}
	for tone := range l.tones {
		l.tones[tone] = inkOf(theme.Tone(board.Tone(tone)))
	}
	return Painter{look: l}
}

// ink is a style worked out once, since a frame uses each hundreds of times.
type ink struct{ before, after string }

func inkOf(style lipgloss.Style) ink {
	before, after, _ := strings.Cut(style.Render("x"), "x")
	return ink{before, after}
}

func (i ink) on(s string) string {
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

// apart puts right at the end of the line, and shortens left to make room.
func (p Painter) apart(left, right string, width int) string {
	return p.fit(left, width-cells.Width(right)) + right
}

// dotted joins the parts that are not empty.
func (p Painter) dotted(parts ...string) string {
	var out []string
	for _, part := range parts {
		if part != "" {
			out = append(out, part)
		}
	}
	return strings.Join(out, p.muted.on(" "+p.glyphs.Separator+" "))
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
func (p Painter) sentence(in ink, s string) string {
	parts := strings.Split(strings.TrimSpace(p.safe(s)), "`")
	if len(parts)%2 == 0 || p.code == (ink{}) {
		return in.on(strings.Join(parts, "`"))
	}
	for i, part := range parts {
		parts[i] = [2]ink{in, p.code}[i%2].on(part)
	}
	return strings.Join(parts, "")
}

// note is a few quiet words.
func (p Painter) note(s string) string { return p.muted.on(p.line(s)) }

func (p Painter) mark(tone board.Tone) string { return p.tones[tone].on(p.theme.Mark(tone)) }

// age counts no seconds, which would be wrong a moment after they were drawn.
func (p Painter) age(since time.Time) string {
	switch d := p.Now.Sub(since); {
	case since.IsZero():
		return ""
	case d < time.Minute:
		return "now"
	default:
		return board.Age(d)
	}
}

func (p Painter) ago(since time.Time) string {
	switch age := p.age(since); age {
	case "":
		return ""
	case "now":
		return "just now"
	default:
		return age + " ago"
	}
}

// Clock is a time of day, with its date unless that is today's.
func (p Painter) Clock(t time.Time) string {
	t = t.In(p.Now.Location())
	if t.Format(time.DateOnly) == p.Now.Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format("Jan 2 15:04")
}

func tokens(count int) string {
	if count <= 0 {
		return ""
	}
	return timeline.Tokens(count) + " tok"
}
