package markdown

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	gfm "github.com/yuin/goldmark/extension/ast"

	"pablo/tui/cells"
)

const columnGap = "  "

func (r renderer) table(table *gfm.Table, width int, style lipgloss.Style) []string {
	var rows [][]string
	widths := make([]int, len(table.Alignments))
	for row, rowStyle := table.FirstChild(), r.theme.Strong; row != nil; row, rowStyle = row.NextSibling(), style {
		contents := make([]string, len(widths))
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(widths); i, cell = i+1, cell.NextSibling() {
			contents[i] = r.inlines(cell, rowStyle)
			widths[i] = max(widths[i], 1, min(width, lipgloss.Width(contents[i])))
		}
		rows = append(rows, contents)
	}
	if !shrink(widths, width-len(columnGap)*(len(widths)-1)) {
		return records(rows, width)
	}
	rules := make([]string, len(widths))
	for i, width := range widths {
		rules[i] = r.rule(width)
	}
	var lines []string
	for _, row := range slices.Insert(rows, 1, rules) {
		lines = append(lines, sideBySide(row, widths, table.Alignments)...)
	}
	return lines
}

// shrink narrows the widest columns until all fit the room, and reports whether they can still be read.
func shrink(widths []int, room int) bool {
	for limit := max(narrowestText, slices.Max(widths)); limit >= narrowestText; limit-- {
		total := 0
		for i := range widths {
			widths[i] = min(widths[i], limit)
			total += widths[i]
		}
		if total <= room {
			return true
		}
	}
	return false
}

func sideBySide(row []string, widths []int, alignments []gfm.Alignment) []string {
	var lines []string
	left := 0
	for i, content := range row {
		for n, line := range cells.Wrap(content, widths[i]) {
			if n == len(lines) {
				lines = append(lines, "")
			}
			start := left
			if spare := widths[i] - cells.Width(line); alignments[i] == gfm.AlignRight {
				start += spare
			} else if alignments[i] == gfm.AlignCenter {
				start += spare / 2
			}
			lines[n] = strings.TrimRight(cells.Fit(lines[n], start, "")+line, " ")
		}
		left += widths[i] + len(columnGap)
	}
	return lines
}

// records is a table with no room for columns: each row becomes lines of "heading: value".
func records(rows [][]string, width int) []string {
	if len(rows) == 1 {
		return cells.Wrap(strings.Join(rows[0], columnGap), width)
	}
	headings := make([]string, len(rows[0]))
	for i, heading := range rows[0] {
		if heading != "" {
			headings[i] = cells.Wrap(heading, width)[0] + ": "
		}
	}
	var lines []string
	for n, row := range rows[1:] {
		if n > 0 {
			lines = append(lines, "")
		}
		for i, content := range row {
			if content != "" {
				lines = append(lines, cells.Wrap(headings[i]+content, width)...)
			}
		}
	}
	return lines
}
