package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/tui/view"
)

// next is the target's next step, if it has one.
func (t target) next() board.Next {
	switch {
	case t.card != nil:
		return t.card.Next
	case t.request != nil:
		return board.NextOfRequest(*t.request)
	}
	return board.Next{}
}

// keyOf is the key that takes a step. For an action that the user has unbound, it is the palette's.
func (m *model) keyOf(next board.Next) string {
	if key := m.keys.Label(next.Action()); key != "" || next.Kind == "" {
		return key
	}
	return m.keys.Label("palette")
}

// ranked lists the board's rows that have a next step, the most pressing first. Requests for review keep
// people waiting too, and follow the tasks that do.
func (m *model) ranked() []target {
	rows := slices.DeleteFunc(slices.Clone(m.lists[boardTab].targets), func(t target) bool { return t.next().Kind == "" })
	cardOf := func(t target) *board.Card {
		if t.card != nil {
			return t.card
		}
		return &board.Card{Next: t.next()}
	}
	slices.SortStableFunc(rows, func(x, y target) int { return board.ByRank(cardOf(x), cardOf(y)) })
	return rows
}

func (m *model) selectMostPressing() {
	if rows := m.ranked(); len(rows) > 0 {
		m.lists[boardTab].selectKey(rows[0].key)
	}
}

// visit is where next-turn last led, and what there was to do.
type visit struct {
	key  view.Key
	kind board.NextKind
}

// nextTurn goes down the ranking. It begins at the top again once the user has gone elsewhere, or has taken the step.
func (m *model) nextTurn(from target) tea.Cmd {
	rows := m.ranked()
	switch {
	case len(rows) > 0:
	case len(m.snapshot.Board.Ranked())+len(m.snapshot.Board.Requests) > 0:
		return m.refuse("Nothing that the filter shows needs you")
	default:
		return m.refuse("Nothing needs you")
	}
	i := 0
	if m.visited == (visit{from.key, from.next().Kind}) {
		i = (slices.IndexFunc(rows, func(t target) bool { return t.key == from.key }) + 1) % len(rows)
	}
	m.showTab(boardTab)
	m.list().selectKey(rows[i].key)
	m.visited = visit{rows[i].key, rows[i].next().Kind}
	if m.toast != nil && m.toast.Lasting() {
		return nil
	}
	return m.flash(view.Toast{Text: fmt.Sprintf("%d of %d: %s", i+1, len(rows), rows[i].next().Text)})
}
