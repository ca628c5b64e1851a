package rebase

import (
	"context"
	"errors"

	"pablo/core/forge"
	"pablo/core/lifecycle"
	"pablo/core/workflow"
)

// retarget points a pull request at the branch that its base was merged into, as the forge would have
// done had that base been deleted. It comes before the rebase, which after a kill follows as in any stack.
func (a *taskSync) retarget(ctx context.Context) error {
	if !a.stranded {
		return nil
	}
	t, base := a.task, a.plan.Onto.Base
	// What the branch rests on must be on record by then, since the pull request will no longer say.
	if _, err := a.Host.Change(t.ID, func(s *lifecycle.Step) error { s.SetForkPoint(a.forkPoint); return nil }); err != nil {
		return err
	}
	err := a.Retarget(ctx, *t.PR, base)
	if errors.Is(err, forge.ErrStacked) {
		return workflow.Obstaclef("%s is in one of the forge's own stacks, which moves it onto %s itself; if it stays on %s, rebase the stack or unstack it at %s", t.PR.Ref, base, t.Base, t.PR.URL)
	}
	if err != nil {
		return err
	}
	_, err = a.Host.Change(t.ID, func(s *lifecycle.Step) error {
		s.Retargeted(t.PR.Ref, t.Base, base, a.Cause)
		return nil
	})
	return err
}
