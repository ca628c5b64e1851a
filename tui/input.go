package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/tui/keymap"
	"pablo/tui/view"
)

// handleKey takes apart keys that arrived together, since one of them may open a text field for the rest.
func (m *model) handleKey(key tea.KeyMsg) tea.Cmd {
	var cmds []tea.Cmd
	switch {
	case key.Type == tea.KeyRunes && len(key.Runes) > 1 && !key.Paste:
		for i, r := range key.Runes {
			cmds = append(cmds, m.handleKey(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}, Alt: key.Alt && i == 0}))
		}
	case key.Alt && !m.usesAltKey(key): // a terminal sends esc and a quick next key as alt and that key
		key.Alt = false
		cmds = append(cmds, m.handleKey(tea.KeyMsg{Type: tea.KeyEsc}), m.handleKey(key))
	default:
		m.presses++
		cmds = append(cmds, m.press(key), m.fillPane(), m.markReadSoon())
	}
	return tea.Batch(cmds...)
}

func (m *model) usesAltKey(key tea.KeyMsg) bool {
	if m.dialog != nil || m.filtering || m.log != nil && m.log.typing {
		return editsText(key)
	}
	return len(m.keys.Actions(keymap.Name(key))) > 0
}

func (m *model) press(key tea.KeyMsg) tea.Cmd {
	_, leaving := m.dialog.(*quitDialog)
	switch {
	case key.Type == tea.KeyCtrlC && (leaving || m.dialog == nil && !m.filtering && (m.log == nil || !m.log.typing)):
		return m.quit(target{})
	case m.dialog != nil:
		return m.pressInDialog(key)
	case m.log != nil:
		return m.pressInLog(key)
	case m.filtering:
		m.pressInFilter(key)
		return nil
	case key.Paste: // never taken for keys
		return m.askForTask(string(key.Runes))
	default:
		return m.dispatch(keymap.Name(key))
	}
}

func (m *model) dispatch(key string) tea.Cmd {
	named := m.keys.Actions(key)
	if a, found := m.codeAction(named); found {
		return m.perform(a)
	}
	var elsewhere *action
	for i, a := range m.actions {
		switch {
		case !slices.Contains(named, a.name):
		case a.on.Overlaps(m.tab.scope()):
			return m.perform(a)
		case elsewhere == nil:
			elsewhere = &m.actions[i]
		}
	}
	if elsewhere == nil {
		return m.refuse(fmt.Sprintf("%s does nothing; %s lists the keys", key, m.keys.Label("help")))
	}
	return m.refuse(fmt.Sprintf("%s (%s) works on the %s tab", key, elsewhere.help, elsewhere.home()))
}

func (m *model) perform(a action) tea.Cmd {
	t, l := m.target(), m.list()
	if gone := l.justLeft; gone != nil && a.refusal(m, target{}) != "" {
		return m.refuse(capital(gone.name) + " has just left the list, so that key did nothing")
	}
	if why := a.refusal(m, t); why != "" {
		return m.refuse(why)
	}
	// Keys that only move keep an error on screen, since the user may not have seen it yet.
	moving := a.topic == movingTopic || a.topic == readingTopic
	if m.toast != nil && a.name != "back" && (!moving || m.toast.Tone < board.Warning) {
		m.toast = nil
	}
	return a.do(m, t)
}

// reactionTime is how long a key may still be meant for what was on the screen before.
const reactionTime = 700 * time.Millisecond

// guardNewSelection refuses keys for a moment after the selected row has left the list, since they were meant for that row.
func (m *model) guardNewSelection(gone target) tea.Cmd {
	tab := m.tab
	m.lists[tab].justLeft, m.pane.full = &gone, false
	m.pane.turnTo(0)
	return m.after(reactionTime, func(m *model) tea.Cmd {
		if l := &m.lists[tab]; l.justLeft == &gone {
			l.justLeft = nil
		}
		return nil
	})
}

func (m *model) pressInFilter(key tea.KeyMsg) {
	l := m.list()
	switch key.Type {
	case tea.KeyEsc, tea.KeyCtrlC:
		l.filter, m.filtering = field{}, false
	case tea.KeyEnter, tea.KeyTab:
		m.filtering = false
	case tea.KeyDown, tea.KeyCtrlN:
		l.selectAt(l.index() + 1)
	case tea.KeyUp, tea.KeyCtrlP:
		l.selectAt(l.index() - 1)
	default:
		l.filter.edit(key)
		m.relist()
		// app#1 is also the start of app#11.
		typed := strings.TrimSpace(l.filter.String())
		l.selectFirst(func(t target) bool { return strings.EqualFold(t.words[0], typed) || strings.EqualFold(t.name, typed) })
		return
	}
	m.relist()
}

// handleMouse acts on what the last frame had under the pointer.
func (m *model) handleMouse(event tea.MouseEvent) tea.Cmd {
	if event.Action != tea.MouseActionPress {
		return nil
	}
	spot := m.frame.At(event.X, event.Y)
	var cmd tea.Cmd
	switch event.Button {
	case tea.MouseButtonWheelDown:
		m.wheel(spot, 1)
	case tea.MouseButtonWheelUp:
		m.wheel(spot, -1)
	case tea.MouseButtonLeft:
		m.presses++
		cmd = m.click(spot)
	default:
		return nil
	}
	return tea.Batch(cmd, m.fillPane(), m.markReadSoon())
}

func (m *model) wheel(spot view.Spot, by int) {
	const notch = 3
	if d, listing := m.dialog.(blockDialog); listing {
		d.blocks().Scroll(by * notch)
		return
	}
	switch p, picking := m.dialog.(*picker); {
	case picking:
		p.step(by)
	case m.dialog != nil:
		m.dialogViewport.Scroll(by * notch)
	case m.log != nil:
		m.log.Scroll(by * notch)
	case spot.Kind == view.OnPane || spot.Kind == view.OnPage || spot.Kind == view.OnBlock || spot.Kind == view.OnFile:
		m.scrollPane(by * notch)
	case !m.pane.full:
		m.list().selectAt(m.list().index() + by)
	}
}

func (m *model) click(spot view.Spot) tea.Cmd {
	switch spot.Kind {
	case view.OnHint:
		if key, known := keymap.Parse(string(spot.Key)); known {
			return m.press(key)
		}
	case view.OnChoice:
		if p, picking := m.dialog.(*picker); picking {
			p.chosen = spot.Index
			return m.press(tea.KeyMsg{Type: tea.KeyEnter})
		}
	case view.OnBlock:
		if d, listing := m.dialog.(blockDialog); listing && spot.Index >= d.blocks().Fixed {
			d.blocks().Selected = spot.Index
			return d.clicked(m)
		}
		if m.dialog == nil && m.pane.threads != nil {
			m.clickThread(spot.Index)
		}
		fallthrough
	case view.OnFile, view.OnRange:
		if m.dialog == nil && m.pane.code != nil {
			m.clickCode(spot)
		}
	case view.OnTab:
		m.closeCheckLog()
		m.showTab(tab(spot.Index))
	case view.OnLane:
		m.showTab(boardTab)
		m.list().selectFirst(func(t target) bool { return t.card != nil && view.Key(t.card.StateName) == spot.Key })
	case view.OnRow:
		m.filtering = false
		m.pane.full = m.list().selected == spot.Key && m.tab != inboxTab
		m.list().selectKey(spot.Key)
	case view.OnPage:
		m.pane.turnTo(spot.Index)
	case view.OnMessage:
		return m.showMessages(target{})
	default:
	}
	return nil
}
