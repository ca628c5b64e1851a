package view

import (
	"slices"
	"strings"
	"time"

	"pablo/core/board"
	"pablo/tui/cells"
)

// Banner is a standing condition, such as being offline.
type Banner struct {
	Tone board.Tone
	Text string
	// Since is when a failing source last answered.
	Since time.Time
	Hint  Hint
}

// Toast is what came of an action.
type Toast struct {
	Tone board.Tone
	Text string
	// Quote is shown as it is, under the text.
	Quote string
	At    time.Time
}

// Lasting reports whether the user may need longer than a glance.
func (t Toast) Lasting() bool { return t.Tone >= board.Warning || t.Quote != "" }

// Filter narrows the list.
type Filter struct {
	Field
	Typing       bool
	Shown, Total int
	// Uncounted is set while the counts are not known.
	Uncounted bool
}

func (p Painter) sign(tone board.Tone) string {
	if tone == board.Quiet {
		return p.accent.on(p.glyphs.Bullet) + " "
	}
	return p.mark(tone) + " "
}

func (p Painter) banner(b Banner) Body {
	since := ""
	if !b.Since.IsZero() {
		since = p.muted.on("last answered " + p.Clock(b.Since))
	}
	return hanging(p.sign(b.Tone), wrapped(p.dotted(p.sentence(p.tones[b.Tone], b.Text), since, p.hint(b.Hint))))
}

// Message is a toast in full.
func (p Painter) Message(t Toast) Body {
	quote := When(t.Quote != "", code(p.accent, t.Quote))
	return hanging(p.sign(t.Tone), Above(p.Prose(t.Text), quote))
}

// Messages is every banner and every message in full, the latest first.
func (p Painter) Messages(banners []Banner, messages []Toast) Body {
	var bodies []Body
	for _, b := range banners {
		bodies = append(bodies, p.banner(b))
	}
	for _, t := range slices.Backward(messages) {
		bodies = append(bodies, hanging(p.muted.on(p.Clock(t.At))+" ", p.Message(t)))
	}
	if len(bodies) == 0 {
		return p.Aside("Nothing has gone wrong, and nothing has been done yet.")
	}
	return Stack(bodies...)
}

// limitLines keeps so many lines, and says how to read the rest.
func (p Painter) limitLines(lines []string, most, width int, moreKey string) []string {
	if len(lines) <= most {
		return lines
	}
	lines = lines[:most]
	lines[most-1] = p.leftAndRight(lines[most-1], " "+p.hint(Hint{moreKey, "more"}), width)
	return lines
}

func (c *canvas) drawBanners(s Screen, y int) (rows int) {
	bodies := make([]Body, len(s.Banners))
	for i, b := range s.Banners {
		bodies[i] = c.banner(b)
	}
	lines := c.limitLines(Above(bodies...).at(c.Width-2), max(1, (c.Height-2)/5), c.Width-2, s.MoreKey)
	for i, line := range lines {
		c.put(1, y+i, line)
	}
	c.spot(rect{0, y, c.Width, len(lines)}, Spot{Kind: OnMessage})
	return len(lines)
}

// status is the toast and what is under way.
func (c *canvas) status(s Screen) (lines []string) {
	if s.Height < heightForFooter {
		return nil
	}
	if s.Toast != nil {
		lines = c.limitLines(c.Message(*s.Toast).at(c.Width-2), max(1, c.Height*2/5), c.Width-2, s.MoreKey)
	}
	if len(s.Doing) > 0 {
		lines = append(lines, c.spinner(s.Spin)+" "+c.plain.on(c.line(strings.Join(s.Doing, ", ")+"…")))
	}
	if len(lines) > 1 && s.Height >= heightForStatus {
		lines = slices.Insert(lines, 0, c.rule(c.Width-2))
	}
	return lines
}

// drawStatus ends just above the row given.
func (c *canvas) drawStatus(lines []string, below int) {
	y := below - len(lines)
	for i, line := range lines {
		c.put(0, y+i, " "+line)
	}
	c.spot(rect{0, y, c.Width, len(lines)}, Spot{Kind: OnMessage})
}

func (c *canvas) drawFooter(s Screen, y int) {
	x := 1
	if f := s.Filter; f != nil {
		count := c.muted.on("  " + ofTotal(f.Shown, f.Total) + "   ")
		if f.Uncounted {
			count = "   "
		}
		query := c.key.on("/") + " " + c.fieldLine(f.Field, f.Typing, c.Width-cells.Width(count)-2) + count
		c.put(x, y, query)
		x += cells.Width(query)
	}
	c.put(x, y, c.hints(x, y, s.Hints, 2, c.Width-x-1))
}
