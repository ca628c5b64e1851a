package view

import (
	"fmt"
	"slices"
	"strings"

	"pablo/core/board"
	"pablo/tui/cells"
)

// Row is one task, inbox item or run. Its text is safe and its cells are styled.
type Row struct {
	Key    Key
	Unread bool
	rank   board.Rank
	// ends are wordings of what follows the title, the fullest first.
	ends         []string
	Label, Title string
	cells        []string
	// reason goes on a line of its own where there is room.
	reason string
}

// Column is one of those to the right of the title.
type Column struct {
	widest int
	right  bool
	// leaves is the room that it must leave the titles, if they need that much. Otherwise it is not shown.
	leaves int
}

// Heading names a lane, or another group of rows.
type Heading struct {
	Emoji, Name string
	YourTurn    bool
}

// Section is a heading with its rows.
type Section struct {
	Heading
	Rows []Row
}

// Table is sections whose columns have been measured.
type Table struct {
	sections []Section
	columns  []Column
	widths   []int
	// title is the room for a title and a brief end, and full that for the fullest.
	label, title, full int
}

// NewTable measures once what every frame needs.
func NewTable(columns []Column, sections []Section) Table {
	const widestLabel = 20
	t := Table{sections: sections, columns: columns, widths: make([]int, len(columns))}
	for _, section := range sections {
		for _, row := range section.Rows {
			title := cells.Width(row.Title) + len(" . "+unreadMark)
			t.full = max(t.full, title)
			if len(row.ends) > 0 {
				t.full = max(t.full, title+columnGap+cells.Width(row.ends[0]))
				title += columnGap + cells.Width(row.ends[len(row.ends)/2])
			}
			t.label, t.title = min(widestLabel, max(t.label, cells.Width(row.Label))), max(t.title, title)
			for i, cell := range row.cells {
				t.widths[i] = min(columns[i].widest, max(t.widths[i], cells.Width(cell)))
			}
		}
	}
	return t
}

// List is a table with its selection and scroll position.
type List struct {
	Table    Table
	Selected Key
	Top      int
	// Busy are the rows that an action is at work on.
	Busy  []Key
	Empty Empty
}

// Empty stands in for a table with no rows.
type Empty struct {
	Title, Text string
	Hints       []Hint
}

type density int

const (
	compact density = iota
	spaced
	explained
)

// slot is one line of a table: a heading, a row, a row's reason, or with no section a gap.
type slot struct {
	section *Section
	row     *Row
	reason  bool
}

func (t Table) slots(d density) (slots []slot) {
	for i := range t.sections {
		section := &t.sections[i]
		if i > 0 && d >= spaced {
			slots = append(slots, slot{})
		}
		slots = append(slots, slot{section: section})
		for j := range section.Rows {
			row := &section.Rows[j]
			slots = append(slots, slot{section, row, false})
			if d == explained && row.reason != "" {
				slots = append(slots, slot{section, row, true})
			}
		}
	}
	return slots
}

func (t Table) height(d density) int { return len(t.slots(d)) }

func (t Table) densityFor(height int) density {
	d := explained
	for d > compact && t.height(d) > height {
		d--
	}
	return d
}

const (
	gutter     = 3
	columnGap  = 2
	unreadMark = "new"
)

// wanted is the width at which nothing is cut.
func (t Table) wanted() int {
	width := gutter + t.label + columnGap + t.full + 1
	for _, w := range t.widths {
		if w > 0 {
			width += w + columnGap
		}
	}
	return width
}

// fitted is the table with only the columns that leave the titles enough room.
func (t Table) fitted(width int) Table {
	t.widths, t.label = slices.Clone(t.widths), min(t.label, width/4)
	for {
		room, greediest := t.full+width+1-t.wanted(), -1
		for i, c := range t.columns {
			if t.widths[i] > 0 && room < min(t.title, c.leaves) && (greediest < 0 || c.leaves > t.columns[greediest].leaves) {
				greediest = i
			}
		}
		if greediest < 0 {
			t.title = room
			return t
		}
		t.widths[greediest] = 0
	}
}

func (c *canvas) drawList(l List, area rect, d density, spin string) {
	if len(l.Table.sections) == 0 {
		c.drawEmpty(l.Empty, area)
		return
	}
	slots, table := l.Table.slots(d), l.Table.fitted(area.width-1)
	selected := slices.IndexFunc(slots, func(s slot) bool { return s.row != nil && s.row.Key == l.Selected })
	// The first line is always a heading, and a row beyond the selection stays in view.
	margin := min(2, (area.height-1)/2)
	top := min(max(l.Top, selected+margin-area.height+1), selected-min(max(1, margin), area.height-1))
	window := scrolled(top, area.height, len(slots))
	end := min(len(slots), window.Top+window.Shown)
	for i, s := range slots[window.Top:end] {
		var line string
		switch chosen := s.row != nil && s.row.Key == l.Selected; {
		case s.section == nil:
		case i == 0 && !chosen:
			line = c.heading(*s.section, c.outOfView(slots[:window.Top+1], "above"), area.width-1)
		case i == window.Shown-1 && end < len(slots) && !chosen:
			line = cells.Spaces(gutter) + c.outOfView(slots[end-1:], "below")
		case s.row == nil:
			line = c.heading(*s.section, "", area.width-1)
		default:
			line = c.row(table, s, rowState{chosen, slices.Contains(l.Busy, s.row.Key), spin}, area.width)
			c.spot(rect{area.x, area.y + i, area.width, 1}, Spot{Kind: OnRow, Key: s.row.Key})
		}
		c.put(area.x, area.y+i, c.cut(line, area.width))
	}
	c.frame.List = window
}

// outOfView counts the rows that are scrolled out of view, and those of them that need the user.
func (p Painter) outOfView(slots []slot, where string) string {
	var tally board.Tally
	for _, s := range slots {
		if s.row == nil || s.reason {
			continue
		}
		tally.Tasks++
		if s.row.rank.NeedsYou() {
			tally.NeedYou++
		}
	}
	switch count := p.muted.on(fmt.Sprint(tally.Tasks, " ", where)); {
	case tally.Tasks == 0:
		return ""
	case tally.NeedYou == 0:
		return count
	default:
		return count + "  " + p.turn(tally)
	}
}

func (p Painter) heading(s Section, remark string, width int) string {
	name, text := p.muted, " "
	if s.YourTurn {
		name = p.strong
	}
	if s.Emoji != "" {
		text += p.emoji(s.Name, s.Emoji)
	}
	text += name.on(p.line(s.Name)) + " "
	if remark != "" {
		remark = " " + remark
	}
	return text + p.rule(width-cells.Width(text)-cells.Width(remark)) + remark
}

// rowState is what the user is doing with a row.
type rowState struct {
	chosen, busy bool
	spin         string
}

func (p Painter) row(t Table, s slot, state rowState, width int) string {
	// With an unknown background no tint is safe, and a whole row in reverse video is too bright.
	pointed := state.chosen && p.reverses && p.accent != style{}
	var line string
	switch {
	case s.reason:
		line = cells.Spaces(gutter-1+t.label+columnGap) + s.row.reason
	case state.busy:
		line = state.spin + " " + p.columns(t, *s.row, pointed)
	case s.row.rank.NeedsYou():
		line = p.tones[s.row.rank.Tone()].on(p.glyphs.YourTurn) + " " + p.columns(t, *s.row, pointed)
	default:
		line = "  " + p.columns(t, *s.row, pointed)
	}
	switch {
	case pointed:
		return p.accent.on(p.glyphs.Selection) + line
	case state.chosen:
		return p.selected(line, width)
	default:
		return " " + line
	}
}

func (p Painter) columns(t Table, row Row, pointed bool) string {
	label, title, unread := p.muted, p.plain, ""
	switch {
	case pointed:
		label, title = p.key, p.underlined
	case row.rank.NeedsYou():
		label, title = p.plain, p.strong
	}
	if row.Unread {
		unread = p.muted.on(" "+p.glyphs.Separator+" ") + p.accent.on(unreadMark)
	}
	var out strings.Builder
	out.WriteString(label.on(p.fit(row.Label, t.label)) + cells.Spaces(columnGap))
	end := p.end(row.ends, cells.Width(row.Title)+cells.Width(unread), t.title)
	room := t.title - cells.Width(end)
	out.WriteString(p.fit(title.on(p.cut(row.Title, room-cells.Width(unread)))+unread, room) + end)
	for i, cell := range row.cells {
		switch {
		case t.widths[i] == 0:
		case t.columns[i].right:
			out.WriteString(cells.Spaces(columnGap) + cells.FitRight(cell, t.widths[i], p.glyphs.Ellipsis))
		default:
			out.WriteString(cells.Spaces(columnGap) + p.fit(cell, t.widths[i]))
		}
	}
	return out.String()
}

// end is the fullest wording that fits beside a title. The briefest may take some of the title's room, but not most.
func (p Painter) end(wordings []string, title, room int) string {
	const narrowestTitle, narrowestEnd = 26, 14
	for i, wording := range wordings {
		width := columnGap + cells.Width(wording)
		switch most := max(room-title, min(room/2, room-narrowestTitle)); {
		case wording == "":
		case title+width <= room, i == len(wordings)-1 && width <= most:
			return cells.Spaces(columnGap) + wording
		case i == len(wordings)-1 && most >= narrowestEnd:
			return cells.Spaces(columnGap) + p.cut(wording, most-columnGap)
		}
	}
	return ""
}

func (c *canvas) drawEmpty(e Empty, area rect) {
	lines := Stack(Above(c.text(c.strong, e.Title), c.Aside(e.Text)), c.hintList(e.Hints)).at(area.width - 4)
	lines = lines[:max(0, min(len(lines), area.height))]
	widest := 0
	for _, line := range lines {
		widest = max(widest, cells.Width(line))
	}
	for i, line := range lines {
		c.put(area.x+(area.width-widest)/2, area.y+(area.height-len(lines))*2/5+i, line)
	}
}

func ofTotal(part, total int) string { return fmt.Sprintf("%d of %d", part, total) }
