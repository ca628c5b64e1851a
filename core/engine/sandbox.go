package engine

import (
	"context"

	"pablo/core/machine"
	"pablo/core/task"
)

// AsGate is where and how a gate runs in the task's own worktree.
func (e *Engine) AsGate(ctx context.Context, id task.ID) (machine.Script, error) {
	if err := e.ports.MayChange(); err != nil {
		return machine.Script{}, err
	}
	return inWorktree(ctx, e, func(c *call) (machine.Script, error) { return c.commands.AsGate(ctx, id) })
}

// AsGateAt is AsGate for a folder in a checkout that is no task's.
func (e *Engine) AsGateAt(ctx context.Context, dir string) (machine.Script, error) {
	if err := e.ports.MayChange(); err != nil {
		return machine.Script{}, err
	}
	return read(e, func(c *call) (machine.Script, error) { return c.commands.AsGateAt(ctx, dir) })
}
