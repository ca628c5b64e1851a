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

// moveIn reports whether the key was one that moves.
func (m *model) moveIn(blocks *view.Blocks, key tea.KeyMsg) bool {
	switch key.Type {
	case tea.KeyUp:
		blocks.Step(-1)
	case tea.KeyDown:
		blocks.Step(1)
	case tea.KeyPgUp:
		blocks.Scroll(-m.frame.Dialog.Shown)
	case tea.KeyPgDown:
		blocks.Scroll(m.frame.Dialog.Shown)
	default:
		return false
	}
	return true
}
