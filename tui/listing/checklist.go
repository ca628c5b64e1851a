package listing

import (
	"strings"

	"pablo/core/board"
	"pablo/tui/cells"
)

// Item is one line of a checklist.
type Item struct {
	Tone         board.Tone
	Name, Detail string
}

// Checklist is marked names with their details in a column.
func (p Printer) Checklist(items []Item) string {
	widest := 0
	for _, item := range items {
		widest = max(widest, cells.Width(p.line(item.Name)))
	}
	var lines []string
	for _, item := range items {
		mark := cells.Fit(p.theme.Tone(item.Tone).Render(p.theme.Mark(item.Tone)), 1, "")
		detail := p.line(item.Detail)
		if item.Tone == board.Good {
			detail = p.in(p.theme.Muted, item.Detail)
		}
		lines = append(lines, p.hanging(mark+" "+cells.Fit(p.in(p.theme.Strong, item.Name), widest, "")+gap, detail)...)
	}
	return strings.Join(lines, "\n")
}
