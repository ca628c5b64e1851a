package command

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// Sync compares branches with their base, and rebases them if asked. It never changes a task's state.
// What goes wrong for one task is in its result. The error is for the repositories that it could not sync.
func (c *Commands) Sync(ctx context.Context, request SyncRequest) ([]rebase.Result, error) {
	if err := c.ledger.Settings.CheckProject(request.Project); err != nil {
		return nil, err
	}
	wanted := func(t task.Task) bool {
		return t.ID == request.Task || request.Task == 0 && rebase.Syncable(t) && (request.Project == "" || t.Project == request.Project)
	}
	if request.Task != 0 {
		t, err := c.ledger.Task(request.Task)
		if err := cmp.Or(err, c.ledger.View(t).MustBeOpen()); err != nil {
			return nil, err
		}
	}
	if err := c.refreshPulls(ctx, wanted); err != nil {
		return nil, err
	}
	return c.branches.Sync(ctx, wanted, rebase.Syncer{
		Cause: lifecycle.Command("synced by hand"), Apply: request.Apply || request.Retry, Retry: request.Retry, Tell: request.Tell,
		Instruction: request.Instruction,
	})
}

// refreshPulls takes in the approvals, bases and merges that have come since the last poll. It moves no task.
func (c *Commands) refreshPulls(ctx context.Context, wanted func(task.Task) bool) error {
	tasks, shared, err := c.ledger.TasksAndShared()
	if err != nil {
		return err
	}
	c.worktrees.FollowGit(ctx, tasks)
	// The other tasks of a project may be under a wanted one in a stack.
	projects := map[task.Project]bool{}
	for _, t := range tasks {
		projects[t.Project] = projects[t.Project] || wanted(t)
	}
	changed, problems := c.observer.ChangedPulls(ctx, tasks, shared.Sources, projects)
	for _, problem := range problems {
		c.ledger.Warnf("going by the last poll, since %s", problem)
	}
	return c.ledger.ChangeEach(slices.Sorted(maps.Keys(changed)), func(s *lifecycle.Step) {
		if seen := changed[s.Task().ID]; s.Task().Revision == seen.Task.Revision {
			s.SeePull(*seen.Pull)
		}
	})
}
