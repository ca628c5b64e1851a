package tui

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/task"
)

// refreshRunningWorkflow reads again each second while a running workflow is on show, since its lanes grow with time alone.
func (m *model) refreshRunningWorkflow() tea.Cmd {
	if m.refreshDue || !m.showsRunningWorkflow() {
		return nil
	}
	m.refreshDue = true
	w := m.world
	return w.background(func(ctx context.Context) reply {
		if !sleep(ctx, time.Second) {
			return nil
		}
		fresh := w.read()
		return func(m *model) tea.Cmd {
			m.refreshDue = false
			return m.applyReading(fresh)
		}
	})
}

func (m *model) showsRunningWorkflow() bool {
	t := m.target()
	return m.page() == reportPage && slices.ContainsFunc(m.snapshot.Active, func(run task.Run) bool {
		selected := t.run != nil && t.run.ID == run.ID || t.card != nil && t.card.ID == run.Task
		return selected && run.Status == task.RunRunning && len(run.Phases) > 0
	})
}
