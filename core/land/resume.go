package land

import (
	"context"
	"errors"

	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
)

// Continue takes up a landing or a sync that an answer or a crash has left ready. Giving a landing up is no failure.
func (b *Branches) Continue(ctx context.Context, t task.Task) error {
	if workflow.Unfinished(b.ledger.View(t)) {
		_, err := b.ledger.Locked(ctx, t.ID, func(t task.Task) (task.Task, error) { return t, b.ResumeLanding(ctx, t) })
		return err
	}
	if !rebase.WaitsToGoOn(b.ledger.View(t)) {
		return nil
	}
	err := b.ledger.Record(t.ID, func(s *lifecycle.Step) { s.RecordAttempt(task.TopicSync) })
	if err != nil {
		return err
	}
	results, err := b.Sync(ctx, func(other task.Task) bool { return other.ID == t.ID }, rebase.Scheduled(true))
	return errors.Join(err, rebase.Failures(results))
}

// ResumeLanding is for a caller that holds the task's lock.
func (b *Branches) ResumeLanding(ctx context.Context, t task.Task) error {
	if t.Landing == nil {
		return nil
	}
	err := b.Lander(t.Project).Resume(ctx, t.ID)
	if _, blocked := errors.AsType[*workflow.Obstacle](err); blocked || errors.Is(err, workflow.ErrAsked) {
		return nil
	}
	return err
}
