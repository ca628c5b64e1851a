package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/tui/keymap"
	"pablo/tui/view"
)

// quitDialog holds a quit back until the user's actions have ended.
type quitDialog struct{}

func (m *model) quit(target) tea.Cmd {
	_, m.forcedQuit = m.dialog.(*quitDialog)
	if m.forcedQuit || len(m.unfinished()) == 0 {
		return tea.Quit
	}
	return m.show(&quitDialog{})
}

func (*quitDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	if keymap.Name(key) == "q" {
		return m.quit(target{})
	}
	return nil
}

func (*quitDialog) view(m *model) view.Dialog {
	still := view.Toast{Tone: board.Warning, Text: "Still " + strings.Join(m.unfinished(), ", ") + "."}
	return view.Dialog{
		Title: "Quitting",
		Body:  view.Stack(m.painter.Message(still), m.painter.Prose("pablo quits as soon as that is done.")),
		Hints: []view.Hint{{Key: "q", Text: "cut it off now"}, {Key: "esc", Text: "stay"}},
	}
}
