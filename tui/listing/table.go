package listing

import (
	"strings"

	"pablo/tui/cells"
)

const gap = "  "

type column struct {
	heading string
	// indent puts the heading past a mark.
	indent int
	right  bool
	// minWidth is how far the column may be narrowed. Zero keeps it whole.
	minWidth int
	// dropOrder says when the column is left out if narrowing is not enough: 1 is first, and 0 never.
	dropOrder int
}

// table lays rows out, one line each. A column with nothing in it takes no room.
func (p Printer) table(columns []column, rows [][]string) []string {
	widths, headings := make([]int, len(columns)), make([]string, len(columns))
	for i, c := range columns {
		for _, row := range rows {
			widths[i] = max(widths[i], cells.Width(row[i]))
		}
		headings[i] = cells.Spaces(c.indent) + p.in(p.theme.Muted, c.heading)
		if widths[i] > 0 {
			widths[i] = max(widths[i], c.indent+len(c.heading))
		}
	}
	if columns[0].heading != "" {
		rows = append([][]string{headings}, rows...)
	}
	if !p.piped() {
		fitWidths(columns, widths, p.width)
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		fitted := make([]string, len(columns))
		for i, c := range columns {
			fit := cells.Fit
			if c.right {
				fit = cells.FitRight
			}
			fitted[i] = fit(row[i], widths[i], p.theme.Glyphs.Ellipsis)
		}
		lines[n] = strings.TrimRight(spaced(fitted...), " ")
		if !p.piped() {
			lines[n] = cells.Truncate(lines[n], p.width, p.theme.Glyphs.Ellipsis)
		}
	}
	return lines
}

// fitWidths leaves out as few columns as will do, then narrows whichever has most to give.
func fitWidths(columns []column, widths []int, room int) {
	excess := func() (over, slack, roomiest int) {
		over, most := -room-len(gap), 0
		for i, c := range columns {
			if widths[i] > 0 {
				over += widths[i] + len(gap)
			}
			if give := widths[i] - c.minWidth; c.minWidth > 0 && give > 0 {
				slack += give
				if give > most {
					most, roomiest = give, i
				}
			}
		}
		return over, slack, roomiest
	}
	for i := range widths {
		widths[i] = min(widths[i], room)
	}
	for turn := 1; turn <= len(columns); turn++ {
		over, slack, _ := excess()
		for i, c := range columns {
			if over > slack && c.dropOrder == turn {
				widths[i] = 0
			}
		}
	}
	for over, slack, i := excess(); over > 0 && slack > 0; over, slack, i = excess() {
		widths[i]--
	}
}
