package checkout

import (
	"context"
	"errors"
	"io"

	"pablo/core/fault"
	"pablo/core/task"
)

// DiffBase is the commit that the task's change is measured from.
func (c *Checkouts) DiffBase(ctx context.Context, t task.Task) (task.SHA, error) {
	// A branch that someone else has rebased may rest on a base newer than the one here.
	return c.base(ctx, t, t.PR != nil)
}

// KnownBase is DiffBase without the wait for a fetch, if the base has ever been fetched.
func (c *Checkouts) KnownBase(ctx context.Context, t task.Task) (task.SHA, error) {
	return c.base(ctx, t, false)
}

func (c *Checkouts) base(ctx context.Context, t task.Task, fetch bool) (task.SHA, error) {
	clone := c.Clone(t)
	base, err := c.git.Tracking(ctx, clone, t.Remotes.Upstream, t.Base)
	if errors.Is(err, fault.ErrNotFound) || fetch {
		if fresh, fetchErr := c.git.Fetch(ctx, clone, t.Remotes.Upstream, t.Base); fetchErr == nil {
			base, err = fresh, nil
		}
	}
	// In a stack the parent may not be pushed, or no longer be what the branch rests on.
	if t.ForkPoint.Parent != 0 && t.ForkPoint.Commit != "" {
		base, err = t.ForkPoint.Commit, nil
	}
	return base, err
}

// WriteDiff writes the task's change against its base.
func (c *Checkouts) WriteDiff(ctx context.Context, t task.Task, w io.Writer) error {
	base, err := c.DiffBase(ctx, t)
	if err != nil {
		return err
	}
	now, err := c.Current(ctx, t)
	if err != nil {
		return err
	}
	return c.WriteWhole(ctx, now, base, w)
}

// WriteWork writes what a run has changed in its scratch worktree since it began, if it has one.
func (c *Checkouts) WriteWork(ctx context.Context, t task.Task, run task.Run, w io.Writer) error {
	var from task.SHA
	if resolution := t.Sync.Resolution; resolution != nil && resolution.Run == run.ID {
		from = resolution.Onto.Commit
	} else if len(run.Phases) > 0 {
		from = run.Phases[0].Commit
	}
	if from == "" || run.Dir == t.Worktree || !t.WorksIn(run.Dir) || !c.files.Exists(run.Dir) {
		return nil
	}
	return c.git.Diff(ctx, run.Dir, from, "", w)
}
