package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"pablo/tui/keymap"
)

// farthest is a step beyond the end of any list or page.
const farthest = 1 << 24

// step moves through the rows, or on the full screen through the page.
func step(by int) func(*model, target) tea.Cmd {
	return func(m *model, _ target) tea.Cmd {
		switch {
		case m.pane.full && m.pane.blocks() != nil:
			m.pane.blocks().Step(by)
		case m.pane.full:
			m.scrollPane(by)
		default:
			m.list().selectAt(m.list().index() + by)
		}
		return nil
	}
}

// jump moves through the lanes, or on the full screen through the pages.
func jump(by int) func(*model, target) tea.Cmd {
	return func(m *model, from target) tea.Cmd {
		if m.pane.full {
			return turnPage(by)(m, from)
		}
		m.list().selectFirst(func(t target) bool { return t.section == from.section+by })
		return nil
	}
}

func turnPage(by int) func(*model, target) tea.Cmd {
	return func(m *model, _ target) tea.Cmd {
		pages := len(m.tab.pages())
		m.pane.turnTo((m.pane.page + by + pages) % pages)
		m.pane.full = m.pane.full || m.frame.Pane.Shown == 0 && m.tab != inboxTab
		return nil
	}
}

// scroll moves by half the pane, or in a window too small for one, by half the list.
func scroll(direction int) func(*model, target) tea.Cmd {
	return func(m *model, t target) tea.Cmd {
		if m.frame.Pane.Shown == 0 {
			return step(direction*max(1, m.frame.List.Shown/2))(m, t)
		}
		m.scrollPane(direction * max(1, m.frame.Pane.Shown/2))
		return nil
	}
}

func (m *model) scrollPane(by int) {
	if blocks := m.pane.blocks(); blocks != nil {
		blocks.Scroll(by)
		return
	}
	m.pane.viewport.Scroll(by)
	m.pane.scrolled = true
	m.pane.tail = by > 0 && m.pane.viewport.AtBottom() && m.page() == logPage
}

func cycleTabs(by tab) func(*model, target) tea.Cmd {
	return func(m *model, _ target) tea.Cmd {
		m.showTab((m.tab + by + tabCount) % tabCount)
		return nil
	}
}

func (m *model) showTab(t tab) {
	if m.tab != t {
		m.tab, m.pane.full, m.filtering = t, false, false
		m.pane.turnTo(0)
	}
}

func (m *model) startFilter(target) tea.Cmd {
	m.filtering, m.pane.full = true, false
	return nil
}

func (m *model) enter(t target) tea.Cmd {
	if t.request != nil {
		return m.review(t)
	}
	if t.item != nil {
		return m.startOrAdopt(t)
	}
	if m.readingCode() {
		m.pane.code.fold()
	} else if !m.unfold() {
		m.pane.full = !m.pane.full
	}
	return nil
}

// back undoes one thing at a time, the most recent first.
func (m *model) back(target) tea.Cmd {
	switch l := m.list(); {
	case m.toast != nil && m.toast.Lasting():
	case m.readingCode() && m.pane.code.clearSearch():
	case m.pane.full:
		m.pane.leave()
	case l.filter.String() != "":
		l.filter = field{}
		m.relist()
	case m.pane.page != 0:
		m.pane.turnTo(0)
	default:
		m.showTab(boardTab)
	}
	m.toast = nil
	return nil
}

// movement is what a key for moving means in a view of that height, however the user has bound it.
func (m *model) movement(key tea.KeyMsg, height int) (steps, scroll int) {
	half := max(1, height/2)
	for _, action := range m.keys.Actions(keymap.Name(key)) {
		steps += map[string]int{"down": 1, "up": -1, "top": -farthest, "bottom": farthest}[action]
		scroll += map[string]int{"scroll-down": half, "next-turn": half, "scroll-up": -half}[action]
	}
	return steps, scroll
}
