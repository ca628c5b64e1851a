package rebase

import (
	"cmp"
	"context"
	"fmt"

	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow"
)

// Undo takes a branch back to where it was before its last rebase, by a landing like any other: so not
// over a commit or a push made since. The caller holds the task's lock.
func Undo(ctx context.Context, lander workflow.Lander, id task.ID) error {
	unfinished := lander.Resume(ctx, id)
	s, err := lander.View(id)
	if err != nil {
		return err
	}
	t, last := s.Task(), s.Task().Sync.Last
	switch {
	case t.Landing != nil:
		return unfinished
	case last == nil || last.Undone:
		return fmt.Errorf("%s has no sync to undo", s.Spoken())
	case t.PR != nil && t.PR.State == task.PullMerged:
		return s.MustHavePull()
	}
	// A branch that was only rebased may have been pushed since.
	lease, err := lander.RemoteTip(ctx, t)
	if err != nil {
		return err
	}
	if lease == last.From {
		lease = ""
	}
	if lease != "" && lease != last.To {
		err = workflow.Obstaclef("%s was pushed to %s since", lease.Short(), t.RemoteBranch())
	} else {
		err = lander.Land(ctx, id, task.Landing{
			Kind: task.LandUndo, Cause: lifecycle.Command("undone by hand"), From: last.To, To: last.From, Lease: lease,
			ForkPoint: cmp.Or(last.ForkPoint, t.ForkPoint), Did: fmt.Sprintf("took %s back to where it was before its last sync", t.Branch),
		})
	}
	if err != nil {
		return fmt.Errorf("the sync was not undone: %w; the tip from before it is %s", err, last.From.Short())
	}
	return nil
}
