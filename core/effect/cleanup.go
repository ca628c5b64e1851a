package effect

import (
	"context"
	"fmt"
	"slices"

	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

func (e *Runner) teardown(ctx context.Context, t task.Task, force bool) (result, error) {
	if !e.worktrees.NeedsTeardown(t) {
		return result{}, nil
	}
	if result, yields, err := e.yieldToOthers(t); yields {
		return result, err
	}
	switch err := e.worktrees.RunTeardown(ctx, t, t.Worktree, e.checkouts.Env(t)); {
	case err == nil:
		return result{did: "ran the teardown command"}, nil
	case force:
		return noted("the teardown command failed: %s", fault.Brief(err)), nil
	default:
		return result{}, fmt.Errorf("%w; fix it, or skip it with `pablo close %d --force`", err, t.ID)
	}
}

// cleanUp removes the worktree and the branch, but only what pablo made, and only if nothing would be lost.
// Otherwise it says why not, and stays queued until that has changed.
func (e *Runner) cleanUp(ctx context.Context, t task.Task, force bool) (result, error) {
	if e.checkouts.AllGone(t) {
		return result{record: forgetLeftovers}, nil
	}
	t, err := e.worktrees.UndoPending(ctx, t)
	if err == nil {
		t, err = e.worktrees.FollowRename(ctx, t)
	}
	if err != nil {
		return result{}, err
	}
	if result, yields, err := e.yieldToOthers(t); yields {
		return result, err
	}
	left, err := e.worktrees.Leftovers(ctx, t)
	if err != nil {
		return result{}, err
	}
	switch {
	case left.InUse != nil && !force:
		return kept(fmt.Sprintf("the worktree %s: %s", left.InUse.Path, left.InUse.InUse)), nil
	case left.InUse != nil:
		e.ledger.Warnf("left the worktree %s and its branch to you: %s", left.InUse.Path, left.InUse.InUse)
		return result{record: forgetLeftovers}, nil
	case left.Foreign != "" && !force:
		return kept(fmt.Sprintf("%s, which has the branch: pablo did not make it; `pablo dismiss %d` hides this", left.Foreign, t.ID)), nil
	case left.Foreign != "", left.Worktree == nil && (left.Tip == "" || !t.MadeBranch):
		return result{record: forgetLeftovers}, nil
	}
	atStake, err := e.worktrees.UnsavedWork(ctx, t, left)
	if err != nil && force {
		atStake, err = "work that could not be checked", nil
	}
	if err != nil {
		return result{}, err
	}
	if atStake != "" && !force {
		what := "branch " + string(t.Branch)
		if left.Folder() != "" {
			what = left.Folder()
		}
		return kept(fmt.Sprintf("%s: %s; `pablo close %d --force` saves the work under a ref and removes it", what, atStake, t.ID)), nil
	}
	if atStake != "" {
		if err := e.worktrees.Rescue(ctx, t, left); err != nil {
			return result{}, err
		}
	}
	removed, err := e.worktrees.Remove(ctx, t, left, atStake != "")
	return result{did: "removed " + removed, record: forgetLeftovers}, err
}

func kept(why string) result {
	return result{later: true, record: func(_ *ledger.Tx, s *lifecycle.Step) error { s.KeepLeftovers(why); return nil }}
}

func forgetLeftovers(_ *ledger.Tx, s *lifecycle.Step) error {
	s.ForgetLeftovers()
	return nil
}

// yieldToOthers keeps a closed task's teardown and clean-up from what others are using: an open task that has
// taken its work up again, or an agent that its closing has launched. If it yields, the result stands in for the effect's.
func (e *Runner) yieldToOthers(t task.Task) (_ result, yields bool, _ error) {
	tasks, err := e.ledger.Tasks()
	if err != nil {
		return result{}, true, err
	}
	if i := slices.IndexFunc(tasks, func(other task.Task) bool { return other.Open() && sharePlace(t, other) }); i >= 0 {
		return result{record: leaveTo(tasks[i].ID)}, true, nil
	}
	active, err := e.ledger.ActiveRuns()
	busy := slices.ContainsFunc(active, func(run task.Run) bool { return run.Task == t.ID })
	return result{later: true}, busy || err != nil, err
}

func sharePlace(closed, other task.Task) bool {
	return closed.Clone == other.Clone && (closed.Branch == other.Branch || closed.MadeWorktree && closed.Worktree == other.Worktree)
}

// leaveTo passes what pablo made for a closed task on to an open one, which removes it at its own end.
func leaveTo(id task.ID) func(*ledger.Tx, *lifecycle.Step) error {
	return func(tx *ledger.Tx, s *lifecycle.Step) error {
		open, err := tx.Step(id)
		if err == nil {
			s.LeaveTo(open)
		}
		return err
	}
}

// dropScratches is the effect that clears up after a closed task's syncs and jobs.
func (e *Runner) dropScratches(ctx context.Context, t task.Task) (result, error) {
	_ = e.branches.Lander(t.Project).Resume(ctx, t.ID) // for a closed task it only gives the landing up, and says so
	if err := e.worktrees.RemoveScratches(ctx, t); err != nil || len(t.Scratches) == 0 {
		return result{}, err
	}
	return result{did: "removed " + english.Count(len(t.Scratches), "scratch worktree")}, nil
}

func (e *Runner) stopRuns(ctx context.Context, t task.Task) (result, error) {
	stopped, err := e.queue.StopAll(ctx, t.ID)
	if len(stopped) == 0 {
		return result{}, err
	}
	return result{did: "stopped " + english.Some(stopped)}, err
}
