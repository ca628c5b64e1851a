package worktree

import (
	"context"
	"errors"

	"pablo/core/task"
)

// RemakeScratch brings a scratch worktree back, at the task's tip and with no setup, for a session that cannot go on elsewhere.
func (m *Manager) RemakeScratch(ctx context.Context, t task.Task, name string) (task.Scratch, error) {
	if m.ledger.ByAgent {
		return task.Scratch{}, errors.New("the session's folder is gone, and an agent may not make one")
	}
	status, err := m.git.Status(ctx, t.Worktree)
	if err != nil {
		return task.Scratch{}, err
	}
	return m.OpenScratch(ctx, t.ID, name, status.Head)
}
