package command

import (
	"context"
	"path/filepath"

	"pablo/core/fault"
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

// AsGateAt is AsGate for a folder in a checkout that is no task's.
func (c *Commands) AsGateAt(ctx context.Context, dir string) (machine.Script, error) {
	location, err := c.git.Locate(ctx, dir)
	if err != nil || location.Worktree == "" {
		return machine.Script{}, fault.Usagef("name a task, or run this in a checkout")
	}
	project, known := c.projectAt(ctx, location.Clone)
	if !known {
		return machine.Script{}, fault.Usagef("%s is no project, and so has no sandbox; name a task, or add it with `pablo project add`", location.Clone)
	}
	t := task.Task{Project: project.Name, Workplace: task.Workplace{Clone: location.Clone}}
	return machine.Script{Dir: filepath.Join(location.Worktree, location.Folder), Sandbox: c.checkouts.Sandbox(t, sandbox.Gate, location.Worktree)}, nil
}

func (c *Commands) gate(ctx context.Context, t task.Task) machine.Script {
	return machine.Script{Dir: c.checkouts.CommandDir(ctx, t, t.Worktree), Env: c.checkouts.Env(t), Sandbox: c.checkouts.Sandbox(t, sandbox.Gate, t.Worktree)}
}
