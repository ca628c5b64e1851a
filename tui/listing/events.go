package listing

import (
	"slices"
	"strconv"
	"strings"

	"pablo/core/ledger"
	"pablo/core/task"
	"pablo/tui/cells"
)

// Events is one line for each thing that happened to a task that the user has named.
func (p Printer) Events(events []ledger.Event) string {
	return p.eventLines(events, func(event ledger.Event) string { return p.in(p.theme.Accent, event.Label) })
}

// News is what happened to any number of tasks. A terminal gets them under their names and titles,
// and a pipe gets lines that stand alone, with ids.
func (p Printer) News(events []ledger.Event) string {
	idWidth := 0
	for _, event := range events {
		idWidth = max(idWidth, len(strconv.Itoa(int(event.Task))))
	}
	name := func(event ledger.Event) string {
		return spaced(cells.FitRight(strconv.Itoa(int(event.Task)), idWidth, ""), p.key(event.Task, event.Label))
	}
	if p.piped() {
		return p.eventLines(events, name)
	}
	var lines []string
	for i, event := range events {
		sameTask := func(other ledger.Event) bool { return other.Task == event.Task }
		switch {
		case event.Task == 0:
			lines = append(lines, p.event(event))
		case slices.IndexFunc(events, sameTask) == i:
			lines = append(lines, cells.Truncate(spaced(p.in(p.theme.Accent, event.Label), p.in(p.theme.Strong, event.Title)), p.width, p.theme.Glyphs.Ellipsis))
			for _, own := range events[i:] {
				if sameTask(own) {
					lines = append(lines, gap+p.event(own))
				}
			}
		}
	}
	return strings.Join(lines, "\n")
}

// names are three cells: a person gets the task's name, and its project where that is needed. A pipe gets the id first.
func (p Printer) names(id task.ID, name string, project task.Project, several bool) []string {
	if !several || !p.piped() && project.Names(name) {
		project = ""
	}
	if p.piped() {
		return []string{strconv.Itoa(int(id)), p.key(id, name), p.line(string(project))}
	}
	return []string{p.in(p.theme.Accent, name), "", p.in(p.theme.Muted, string(project))}
}

// key is a task's label, unless that only repeats its id.
func (p Printer) key(id task.ID, label string) string {
	if label == strconv.Itoa(int(id)) {
		return ""
	}
	return p.in(p.theme.Accent, label)
}

func (p Printer) eventLines(events []ledger.Event, name func(ledger.Event) string) string {
	widest := 0
	for _, event := range events {
		widest = max(widest, cells.Width(name(event)))
	}
	lines := make([]string, len(events))
	for i, event := range events {
		lines[i] = p.event(event)
		if event.Task != 0 {
			lines[i] = cells.Fit(name(event), widest, "") + gap + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

func (p Printer) event(event ledger.Event) string {
	if move := event.Transition; move != nil {
		return spaced(p.move(event.Naming.Of(move.From), p.state(task.State(event.Naming.Of(move.To)), event.Emoji)), p.in(p.theme.Muted, move.Why))
	}
	return p.line(event.Note)
}
