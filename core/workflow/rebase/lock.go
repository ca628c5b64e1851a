package rebase

import (
	"context"
	"errors"

	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow"
)

// lock waits for a task only on the user's command. The schedule has other tasks to get on with, and returns an *Obstacle.
func (s Syncer) lock(ctx context.Context, id task.ID) (unlock func(), _ error) {
	if s.Cause.By == task.ByUser {
		return s.Host.Lock(ctx, id)
	}
	return s.Host.LockIfFree(id)
}

// passOver leaves a task that is locked to the next poll. It records no report, since the holder may be making one.
func (s Syncer) passOver(id task.ID, notLocked error) (task.SyncReport, error) {
	held, is := errors.AsType[*workflow.Obstacle](notLocked)
	if !is {
		return task.SyncReport{}, notLocked
	}
	_, err := s.Host.Change(id, func(step *lifecycle.Step) error { step.SyncAgain(); return nil })
	return task.SyncReport{Action: task.SyncSkipped, Why: held.Why}, err
}
