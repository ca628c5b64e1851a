package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pablo/core/board"
	"pablo/core/cilog"
	"pablo/core/english"
	"pablo/core/text"
	"pablo/tui/cells"
	"pablo/tui/search"
)

// CheckLog is a failed check's log, with its steps folded or open. It may have a million lines, so only
// those in view are laid out. The cockpit moves its cursor, and drawing scrolls to that.
type CheckLog struct {
	// Label is the task's, and Position says which of its failed checks this is.
	Label, Name, Position string
	cilog.Outline
	Open []bool
	// Cursor and top count rows: a step's title is one, and so is each line of a step that is open.
	Cursor, top int
	// Sought is highlighted.
	Sought search.Text
	// jumped has the next frame show some of what precedes the cursor, and much of what follows.
	jumped bool
}

// LogPlace is a line of a step, or with Line at -1 its title.
type LogPlace struct{ Step, Line int }

// Compare orders places as the log does.
func (a LogPlace) Compare(b LogPlace) int { return cmp.Or(a.Step-b.Step, a.Line-b.Line) }

// Rows is how many there are as the steps are folded now.
func (l *CheckLog) Rows() int { return l.row(LogPlace{len(l.Steps), -1}) }

func (l *CheckLog) row(place LogPlace) int {
	row := place.Step + place.Line + 1
	for i, step := range l.Steps[:place.Step] {
		if l.Open[i] {
			row += len(step.Lines)
		}
	}
	return row
}

// Place is what a row shows.
func (l *CheckLog) Place(row int) LogPlace {
	for i, step := range l.Steps {
		rows := 1
		if l.Open[i] {
			rows += len(step.Lines)
		}
		if row < rows {
			return LogPlace{i, row - 1}
		}
		row -= rows
	}
	return LogPlace{len(l.Steps) - 1, -1}
}

// Move moves the cursor down by so many rows, or up for a negative number.
func (l *CheckLog) Move(by int) { l.Cursor = max(0, min(l.Cursor+by, l.Rows()-1)) }

// Scroll moves the window with the cursor.
func (l *CheckLog) Scroll(by int) {
	l.Move(by)
	l.top = max(0, l.top+by)
}

// Show puts the cursor on a line, and opens its step.
func (l *CheckLog) Show(place LogPlace) {
	l.Open[place.Step] = true
	l.Cursor, l.jumped = l.row(place), true
}

// Fold opens or closes the step that the cursor is in.
func (l *CheckLog) Fold(open bool) {
	step := l.Place(l.Cursor).Step
	if l.Open[step] != open {
		l.Open[step], l.Cursor = open, l.row(LogPlace{step, -1})
	}
}

func (c *canvas) drawCheckLog(l *CheckLog, area rect) {
	const heightForTitle = 6
	width := area.width - 2
	if area.height >= heightForTitle {
		title := c.accent.on(c.line(l.Label)) + "  " + c.mark(board.Bad) + " " + c.dotted(c.strong.on(c.line(l.Name)), c.note(l.Position)) + " "
		c.put(area.x+1, area.y, title+c.rule(width-cells.Width(title)))
		area.y, area.height = area.y+1, area.height-1
	}
	draw := func(row int) []string { return c.logRow(l, l.Place(row), area.width-2) }
	rows := l.Rows()
	// firstFitting is the first row from which all up to last fit in so many lines.
	firstFitting := func(last, room int) int {
		first := last
		for room -= len(draw(last)); first > 0 && room >= len(draw(first-1)); first-- {
			room -= len(draw(first - 1))
		}
		return first
	}
	if l.jumped {
		l.top, l.jumped = firstFitting(l.Cursor, area.height/3), false
	}
	l.top = min(max(l.top, firstFitting(l.Cursor, area.height)), l.Cursor, firstFitting(rows-1, area.height))
	var lines []string
	row := l.top
	for ; row < rows && len(lines) < area.height; row++ {
		for _, line := range draw(row) {
			if row == l.Cursor {
				lines = append(lines, c.selected(line, area.width-1))
			} else {
				lines = append(lines, " "+c.fit(line, area.width-2))
			}
		}
	}
	bar := Scroll{Top: l.top, Shown: area.height, Total: rows + area.height - (row - l.top)}
	for i, line := range lines[:min(len(lines), area.height)] {
		c.put(area.x, area.y+i, line+c.scrollBar(bar, i))
	}
	c.frame.Pane = Scroll{Top: l.top, Shown: row - l.top, Total: rows}
}

func (p Painter) logRow(l *CheckLog, place LogPlace, width int) []string {
	const longestShown = 2000
	step := l.Steps[place.Step]
	if place.Line < 0 {
		fold, title, count := p.glyphs.Folded, p.plain, p.muted.on("  "+english.Count(len(step.Lines), "line"))
		if l.Open[place.Step] {
			fold, title = p.glyphs.Unfolded, p.strong
		}
		if step.Failed {
			count = "  " + p.mark(board.Bad) + count
		}
		return []string{p.cut(p.key.on(fold)+" "+p.found(title, p.line(step.Title), l.Sought), width-cells.Width(count)) + count}
	}
	line, in, edge := step.Lines[place.Line], p.plain, p.faint
	if slices.Contains(l.Cause, line.Number) {
		in, edge = p.tones[board.Bad], p.tones[board.Bad]
	}
	shown := line.Text
	if len(shown) > longestShown { // a minified file is shown around what is sought
		if at := slices.Index(l.Sought.Found(shown), true); at > longestShown/2 {
			shown = "…" + strings.ToValidUTF8(shown[at-longestShown/10:], "")
		}
		shown = text.Cut(shown, longestShown)
	}
	digits := len(strconv.Itoa(l.Length))
	pieces := cells.Break(p.found(in, p.safe(shown), l.Sought), max(1, width-digits-3))
	if len(pieces) == 0 {
		pieces = []string{""}
	}
	number := fmt.Sprintf("%*d", digits+1, line.Number)
	for i, piece := range pieces {
		pieces[i], number = edge.on(number)+"  "+piece, cells.Spaces(digits+1)
	}
	return pieces
}

// found highlights what is sought in a safe text.
func (p Painter) found(in style, s string, sought search.Text) string {
	var out strings.Builder
	for found := sought.Found(s); len(found) > 0; {
		run, end := in, slices.Index(found, !found[0])
		if found[0] {
			run = p.bar
		}
		if end < 0 {
			end = len(found)
		}
		out.WriteString(run.on(s[:end]))
		s, found = s[end:], found[end:]
	}
	return out.String() + in.on(s)
}
