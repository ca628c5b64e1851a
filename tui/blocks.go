package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"pablo/tui/view"
)

// blockDialog is a dialog whose body is a list to select from. The arrows, the page keys and the mouse move in it.
type blockDialog interface {
	dialog
	blocks() *view.Blocks
	// clicked follows a click on the block that is now selected.
	clicked(m *model) tea.Cmd
}

// nested is a blockDialog with blocks that have lines or entries of their own to move through.
type nested interface {
	// stepWithin reports whether the step has stayed inside the selected block.
	stepWithin(by int) bool
}

func (m *model) stepIn(blocks *view.Blocks, by int) {
	if d, is := m.dialog.(nested); !is || !d.stepWithin(by) {
		blocks.Step(by)
	}
}

// moveIn reports whether the key was one that moves.
func (m *model) moveIn(blocks *view.Blocks, key tea.KeyMsg) bool {
	switch key.Type {
	case tea.KeyUp:
		m.stepIn(blocks, -1)
	case tea.KeyDown:
		m.stepIn(blocks, 1)
	case tea.KeyPgUp:
		blocks.Scroll(-m.frame.Dialog.Shown)
	case tea.KeyPgDown:
		blocks.Scroll(m.frame.Dialog.Shown)
	default:
		return false
	}
	return true
}
