package command

import (
	"context"

	"pablo/core/machine"
	"pablo/core/sandbox"
	"pablo/core/task"
)

// AsGate is where and how a gate runs in the task's own worktree. The script has no text.
func (c *Commands) AsGate(ctx context.Context, id task.ID) (machine.Script, error) {
	t, err := c.worktrees.Open(ctx, id)
	if err != nil {
		return machine.Script{}, err
	}
	return c.gate(ctx, t), nil
}

func (c *Commands) gate(ctx context.Context, t task.Task) machine.Script {
	return machine.Script{Dir: c.checkouts.CommandDir(ctx, t, t.Worktree), Env: c.checkouts.Env(t), Sandbox: c.checkouts.Sandbox(t, sandbox.Gate, t.Worktree)}
}
