package listing

import (
	"strconv"
	"strings"

	"pablo/core/board"
	"pablo/core/task"
	"pablo/tui/cells"
)

// Tasks is the lanes that have tasks, with each task's flags beneath it.
func (p Printer) Tasks(b board.Board) string {
	b.Lanes = b.Shown()
	cards := b.Cards()
	if len(cards) == 0 {
		return "no tasks; `pablo start ISSUE` or `pablo start \"some text\"` begins one, and `pablo adopt --all` takes on your open pull requests"
	}
	rows := p.taskRows(cards)
	var lines []string
	if !p.piped() {
		lines, rows = append(lines, rows[0]), rows[1:]
	}
	for _, lane := range b.Lanes {
		if len(lane.Cards) > 0 {
			lines = append(lines, p.hanging("", p.state(task.State(lane.Name), lane.Emoji))...)
		}
		for _, card := range lane.Cards {
			lines = append(append(lines, rows[0]), p.flags(card, "      ", rows[0])...)
			rows = rows[1:]
		}
	}
	return strings.Join(lines, "\n")
}

// taskRows begins with the headings on a terminal. A pipe has every number of a task, and a person only its name.
func (p Printer) taskRows(cards []board.Card) []string {
	t := p.theme
	projects := several(cards, func(card board.Card) task.Project { return card.Project })
	idWidth := 0
	for _, card := range cards {
		idWidth = max(idWidth, len(strconv.Itoa(int(card.ID))))
	}
	rows := make([][]string, len(cards))
	for i, card := range cards {
		mark, title, name, status := " ", t.Text, p.in(t.Accent, card.Name), card.Status()
		if rank := card.Next.Rank; rank.NeedsYou() {
			mark, title = t.Tone(rank.Tone()).Render(t.Glyphs.YourTurn), t.Strong
		}
		var key, project, pull string
		if projects && (p.piped() || !card.Project.Names(card.Name)) {
			project = string(card.Project)
		}
		switch {
		case p.piped():
			name = cells.FitRight(strconv.Itoa(int(card.ID)), idWidth, "")
			if card.Issue != nil {
				key = string(card.Issue.Ref.Key)
			}
			if card.PR != nil {
				pull = card.PR.Ref.String()
			}
		case card.Next.Kind != "":
			status = board.Remark{Text: card.Next.Brief(), Tone: card.Next.Rank.Tone()}
		}
		rows[i] = []string{
			" " + mark + " " + name, p.in(t.Accent, key), p.in(t.Muted, project), p.in(title, card.Title), p.in(t.Muted, pull),
			p.verdict(card.CIRemark()), p.remark(status), p.in(t.Muted, p.age(card.Since)),
		}
	}
	columns := []column{
		{heading: "TASK", indent: len(" * ")}, {}, {heading: "PROJECT", minWidth: 7, dropOrder: 1}, {heading: "TITLE", minWidth: 28},
		{right: true}, {heading: "CI", minWidth: 8, dropOrder: 3}, {heading: "NEXT", minWidth: 16, dropOrder: 4}, {heading: "FOR", right: true, dropOrder: 2},
	}
	if p.piped() {
		for i := range columns {
			columns[i].heading = ""
		}
	}
	return p.table(columns, rows)
}

// flags leaves out one that the line above it has said in full.
func (p Printer) flags(card board.Card, indent, above string) []string {
	var lines []string
	for _, flag := range card.Flags {
		if flag.Text == card.Status().Text && strings.Contains(above, flag.Text) {
			continue
		}
		style := p.theme.Tone(board.FlagTone(flag))
		lines = append(lines, p.hanging(indent+style.Render(p.theme.Glyphs.Flag)+" ", p.in(style, flag.Text))...)
	}
	return lines
}

// Issues is an inbox that has no pull requests, each with the address that `start` takes.
func (p Printer) Issues(inbox task.Inbox) string {
	if len(inbox.Items) == 0 {
		return "no issue that is assigned to you is waiting for a task"
	}
	t := p.theme
	projects := several(inbox.Items, func(item task.InboxItem) task.Project { return item.Project })
	rows := make([][]string, len(inbox.Items))
	for i, item := range inbox.Items {
		issue := item.Issue
		if !projects {
			item.Project = ""
		}
		rows[i] = []string{
			p.in(t.Accent, string(issue.Ref.Key)), p.in(t.Muted, string(item.Project)), p.in(t.Text, issue.Title),
			p.in(t.Muted, issue.Status), p.in(t.Muted, p.age(issue.Updated)), p.in(t.Link, issue.URL),
		}
	}
	columns := []column{{}, {minWidth: 8, dropOrder: 4}, {minWidth: 28}, {minWidth: 12, dropOrder: 3}, {right: true, dropOrder: 2}, {dropOrder: 1}}
	return strings.Join(p.table(columns, rows), "\n")
}
