package tui

import (
	"context"
	"slices"

	"pablo/core/task"
	"pablo/themes"
	"pablo/tui/view"
)

// Preview is a cockpit that only reads and draws, for pictures and benchmarks.
type Preview struct{ model *model }

// NewPreview reads the board once, in the default theme.
func NewPreview(ctx context.Context, views Views, terminal themes.Terminal) Preview {
	type readOnly struct {
		Views
		Commands
	}
	defaults := func() (Preferences, error) { return Preferences{}, nil }
	return Preview{newModel(ctx, Options{Engine: readOnly{Views: views}, Preferences: defaults, Terminal: terminal})}
}

// Select shows a task in the detail pane.
func (s Preview) Select(id task.ID) {
	s.model.reveal(id)
	s.model.readPane()
}

// ShowThreads turns to the selected task's threads.
func (s Preview) ShowThreads() {
	m := s.model
	m.pane.turnTo(slices.Index(m.tab.pages(), reviewsPage))
	if loaded, is := m.loadThreads(m.target())().(reply); is {
		loaded(m)
	}
}

// Frame draws the board at a size.
func (s Preview) Frame(width, height int) string {
	s.model.size = view.Size{Width: width, Height: height}
	s.model.draw()
	return s.model.View()
}
