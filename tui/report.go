package tui

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/query"
	"pablo/core/task"
	"pablo/tui/view"
)

// report is the Report page of a task. It begins with earlier, which is scrolled past until the user goes back.
func (m *model) report(detail query.Detail, status view.Body) (body, earlier view.Body) {
	p, talk := m.painter, detail.Conversation()
	if len(talk) == 0 {
		return view.Stack(status, p.Report(detail, m.keys.Label("agent"))), nil
	}
	earlier, now := p.Conversation(talk, status)
	earlier = view.Cached(earlier)
	// pablo may have launched another agent meanwhile.
	last := talk[len(talk)-1]
	detail.Runs = slices.DeleteFunc(slices.Clone(detail.Runs), func(run query.RunView) bool {
		return run.ID <= last.ID || run.Cause.By == task.ByUser
	})
	return view.Stack(earlier, now, view.When(len(detail.Runs) > 0, p.Report(detail, m.keys.Label("agent")))), earlier
}

// writerOf is the selected row's run that has work in a scratch worktree and has yet to end, or zero.
func (m *model) writerOf(t target) task.RunSummary {
	for _, run := range slices.Backward(m.snapshot.Active) {
		selected := t.run != nil && t.run.ID == run.ID || t.card != nil && t.card.ID == run.Task
		if selected && run.Dir != "" && (len(run.Phases) > 0 || run.Name == task.Resolver) {
			return run.RunSummary
		}
	}
	return task.RunSummary{}
}

// watchWriter asks for a writer's changes again. While it is held or queued they stand still, and git is left alone.
func (m *model) watchWriter(ctx context.Context, get getter) tea.Cmd {
	const every = 2 * time.Second
	if m.pane.fetch.writer.Status == task.RunRunning {
		return m.fetchPage(ctx, every, get)
	}
	return nil
}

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
