package worktree

import (
	"context"
	"fmt"
	"time"

	"pablo/core/english"
	"pablo/core/machine"
	"pablo/core/task"
)

const teardownTimeout = 5 * time.Minute

// NeedsTeardown is false in a checkout of the user's own, where pablo never ran the setup that it would undo.
func (m *Manager) NeedsTeardown(t task.Task) bool {
	return m.ledger.Project(t).Teardown != "" && t.MadeWorktree && !t.Untrusted && m.checkouts.HasWorktree(t)
}

// RunTeardown runs the project's teardown command in a worktree.
func (m *Manager) RunTeardown(ctx context.Context, t task.Task, dir string, env []string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, teardownTimeout, fmt.Errorf("it did not finish within %s", english.Duration(teardownTimeout)))
	defer cancel()
	output := machine.NewTail()
	masked := m.checkouts.Masker(t).Writer(output)
	err := m.shell.Run(ctx, machine.Script{Text: m.ledger.Project(t).Teardown, Dir: m.checkouts.CommandDir(ctx, t, dir), Env: env, Output: masked})
	_ = masked.Close() // a tail takes all that it is given
	if err != nil {
		return output.Explain(err)
	}
	return nil
}
