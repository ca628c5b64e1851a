package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/tui/view"
)

type tab int

const (
	boardTab tab = iota
	inboxTab
	runsTab
	tabCount
)

func (t tab) String() string { return [tabCount]string{"Board", "Inbox", "Runs"}[t] }

// target is what a key acts on: one of a task, a request for review, an inbox item and a run, or with no key, nothing.
type target struct {
	key view.Key
	// name is what messages call it.
	name string
	// words are what the filter looks through.
	words []string
	// section counts the sections that are shown before its own.
	section int

	card    *board.Card
	item    *task.InboxItem
	request *task.ReviewRequest
	run     *query.RunView
}

func taskKey(id task.ID) view.Key { return view.Key(fmt.Sprint("task ", id)) }

// entry is a target with its row.
type entry struct {
	target
	row view.Row
}

// group is a section before filtering.
type group struct {
	view.Heading
	entries []entry
}

// list is one tab's rows. Its selection is a key, never a position, so it follows its row.
type list struct {
	filter   field
	table    view.Table
	targets  []target
	total    int
	selected view.Key
	top      int
	// justLeft is what was selected until it left the list a moment ago.
	justLeft *target
}

func (l *list) index() int {
	return slices.IndexFunc(l.targets, func(t target) bool { return t.key == l.selected })
}

func (l *list) target() target {
	if i := l.index(); i >= 0 {
		return l.targets[i]
	}
	return target{}
}

func (l *list) selectAt(i int) {
	l.selected, l.justLeft = "", nil
	if len(l.targets) > 0 {
		l.selected = l.targets[max(0, min(i, len(l.targets)-1))].key
	}
}

func (l *list) selectFirst(wanted func(target) bool) bool {
	i := slices.IndexFunc(l.targets, wanted)
	if i >= 0 {
		l.selectAt(i)
	}
	return i >= 0
}

func (l *list) selectKey(key view.Key) bool {
	return l.selectFirst(func(t target) bool { return t.key == key })
}

func (l *list) fill(columns []view.Column, groups []group) {
	var words [][]string
	for _, g := range groups {
		for _, e := range g.entries {
			words = append(words, e.words)
		}
	}
	was, kept := l.index(), matching(l.filter.String(), words)
	l.targets, l.total = nil, len(words)
	var sections []view.Section
	for _, g := range groups {
		section := view.Section{Heading: g.Heading}
		for i, e := range g.entries {
			if kept[i] {
				e.section, e.row.Key = len(sections), e.key
				l.targets, section.Rows = append(l.targets, e.target), append(section.Rows, e.row)
			}
		}
		kept = kept[len(g.entries):]
		if len(section.Rows) > 0 {
			sections = append(sections, section)
		}
	}
	l.table = view.NewTable(columns, sections)
	if l.index() < 0 {
		l.selectAt(was)
	}
}

// matching says which candidates hold every word of the query. Letters may be left out, but only where
// that is needed to find anything, since a few scattered letters occur in almost any title.
func matching(query string, candidates [][]string) []bool {
	kept := slices.Repeat([]bool{true}, len(candidates))
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		exact := make([]bool, len(candidates))
		for i, texts := range candidates {
			exact[i] = kept[i] && slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(strings.ToLower(s), word) })
		}
		if slices.Contains(exact, true) {
			kept = exact
			continue
		}
		for i, texts := range candidates {
			kept[i] = kept[i] && len(fuzzy.FindNoSort(word, texts)) > 0
		}
	}
	return kept
}

func (m *model) relist() {
	m.lists[boardTab].fill(view.TaskColumns(), m.withRequests(m.taskGroups()))
	m.lists[inboxTab].fill(view.InboxColumns(), m.inboxGroups())
	m.lists[runsTab].fill(view.RunColumns(), m.runGroups())
}

func (m *model) taskGroups() []group {
	var groups []group
	for _, lane := range m.snapshot.Board.Shown() {
		g := group{Heading: view.Heading{Emoji: lane.Emoji, Name: lane.Name, YourTurn: lane.YourTurn}}
		for i := range lane.Cards {
			card := &lane.Cards[i]
			words := []string{card.Project.Qualify(card.Name, true), task.Spoken(card.Name), card.Title, string(card.Branch), string(card.Project), card.StateName, card.Status().Text, card.Next.Text}
			if card.PR != nil {
				words = append(words, card.Project.Qualify(card.PR.Ref.String(), true))
			}
			t := target{key: taskKey(card.ID), name: task.Spoken(card.Name), words: words, card: card}
			g.entries = append(g.entries, entry{t, m.painter.TaskRow(*card, m.keyOf(card.Next), len(m.snapshot.Projects) > 1)})
		}
		groups = append(groups, g)
	}
	return groups
}

func (m *model) inboxGroups() []group {
	pulls, issues := group{Heading: view.Heading{Name: "your " + m.snapshot.Inbox.Words().Pull + "s"}}, group{Heading: view.Heading{Name: "assigned to you"}}
	for i := range m.snapshot.Inbox.Items {
		item, g := &m.snapshot.Inbox.Items[i], &issues
		if item.Pull != nil {
			g = &pulls
		}
		row := m.painter.InboxRow(*item, m.snapshot.Several)
		key := view.Key(fmt.Sprint("inbox ", item.Project, " ", row.Label, " ", itemURL(*item)))
		g.entries = append(g.entries, entry{target{key: key, name: row.Label, words: []string{item.Project.Qualify(row.Label, true), row.Title, string(item.Project)}, item: item}, row})
	}
	return []group{pulls, issues}
}

func itemURL(item task.InboxItem) string {
	if item.Pull != nil {
		return item.Pull.URL
	}
	return item.Issue.URL
}

func (m *model) runGroups() []group {
	active, ended := group{Heading: view.Heading{Name: "under way"}}, group{Heading: view.Heading{Name: "ended"}}
	for i := range slices.Backward(m.runs) {
		run, g := &m.runs[i], &ended
		if run.Status.Active() {
			g = &active
		}
		name := fmt.Sprint("run ", run.ID)
		words := []string{run.Project.Qualify(run.TaskName, true), run.Title, string(run.Name), string(run.Status), string(run.Project)}
		g.entries = append(g.entries, entry{target{key: view.Key(name), name: name, words: words, run: run}, m.painter.RunRow(*run)})
	}
	return []group{active, ended}
}
