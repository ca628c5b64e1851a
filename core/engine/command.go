package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// command runs something that the user has asked for on one task.
func (e *Engine) command(id task.ID, do func(*operation, task.Task) (task.Task, error)) (ledger.Outcome, error) {
	o, err := e.act()
	if err != nil {
		return ledger.Outcome{}, err
	}
	t, err := o.task(id)
	if err != nil {
		return ledger.Outcome{}, err
	}
	t, err = do(o, t)
	return o.outcome(t), err
}

// transition is a command that is one step, and then that step's effects.
func (e *Engine) transition(ctx context.Context, id task.ID, edit func(*lifecycle.Step) error) (ledger.Outcome, error) {
	return e.command(id, func(o *operation, _ task.Task) (task.Task, error) { return o.transition(ctx, id, edit) })
}

// transition does not wait for the task's lock to make its step, so no slow poll can hold it up.
func (o *operation) transition(ctx context.Context, id task.ID, edit func(*lifecycle.Step) error) (task.Task, error) {
	t, err := o.change(id, edit)
	if err != nil {
		return t, err
	}
	t, err = o.settle(ctx, t)
	if err == nil {
		o.explainWait(t)
	}
	return t, err
}

// explainWait keeps a command from seeming to have done what is still to come.
func (o *operation) explainWait(t task.Task) {
	if !t.Open() || t.State == task.Waiting {
		return
	}
	s := o.view(t)
	for _, effect := range t.Effects {
		if !effect.Declined() && s.Waits(effect) {
			o.warnf("did not %s yet; `pablo show %d` says how it stands", s.Describe(effect), t.ID)
		}
	}
	if t.PR == nil && !s.YourTurn() {
		o.warnf("task %d has no pull request, so it may wait in %s for ever; `pablo draft %d` opens one", t.ID, t.State, t.ID)
	}
}

// settle runs the effects of the state that a command has entered.
func (o *operation) settle(ctx context.Context, t task.Task) (task.Task, error) {
	if row, _ := o.project(t).Rules.Table.Row(t.State); len(t.Effects) == 0 && row.Then == "" {
		return t, nil
	}
	return o.locked(ctx, t.ID, func(task.Task) (task.Task, error) {
		return o.runEffects(ctx, t.ID, effectOptions{pass: &lifecycle.Pass{}})
	})
}

// Park stops a task's checks.
func (e *Engine) Park(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return e.transition(ctx, id, (*lifecycle.Step).Park)
}

// Resume takes a parked task back to where it was.
func (e *Engine) Resume(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return e.transition(ctx, id, (*lifecycle.Step).Resume)
}

// Move is the manual override, with the state's entry effects.
func (e *Engine) Move(ctx context.Context, id task.ID, to task.State) (ledger.Outcome, error) {
	return e.transition(ctx, id, func(s *lifecycle.Step) error {
		states := s.Rules.Table.Destinations()
		switch {
		case to == task.Closed:
			return fault.Usagef("a task is not moved to closed; `pablo close %d` closes it", id)
		case !slices.Contains(states, to):
			return fault.Usagef("there is no state %q; the states are %s", to, strings.Join(asStrings(states), ", "))
		}
		return s.Move(to)
	})
}

// Ready marks the pull request ready as it is, and keeps this round's approvals.
func (e *Engine) Ready(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return e.command(id, func(o *operation, t task.Task) (task.Task, error) {
		t, pull, err := o.catchUp(ctx, t)
		if err != nil {
			return t, err
		}
		if s := o.view(t); s.ReadyAlready(pull) {
			return t, s.MustBeMine()
		}
		return o.transition(ctx, id, (*lifecycle.Step).Ready)
	})
}

// catchUp learns whether the pull request has been opened, merged or closed since the last poll.
// Other news is left to the poller, since the user's command is no answer to what they have not seen.
func (o *operation) catchUp(ctx context.Context, t task.Task) (task.Task, task.PullRequest, error) {
	if err := o.view(t).MustBeOpen(); err != nil {
		return t, task.PullRequest{}, err
	}
	pull, found, err := o.findPull(ctx, t)
	if !found || t.HasOpenPR() && pull.State == task.PullOpen && pull.Ref.Is(t.PR.Ref) {
		return t, pull, err
	}
	now, err := o.change(t.ID, func(s *lifecycle.Step) error {
		if s.Task.Revision == t.Revision { // or another pablo has fresher facts
			s.SeePull(pull)
		}
		return nil
	})
	return now, pull, err
}

// Dismiss hides a task's flags until their evidence changes.
func (e *Engine) Dismiss(_ context.Context, id task.ID) (ledger.Outcome, error) {
	return e.command(id, func(o *operation, _ task.Task) (task.Task, error) {
		return o.change(id, func(s *lifecycle.Step) error {
			if len(s.Dismiss()) == 0 && s.Asking() {
				return fmt.Errorf("a question is not dismissed; `pablo approve %d` or `pablo deny %d` answers it", id, id)
			}
			return nil
		})
	})
}

// Answer approves or denies what waits for consent.
func (e *Engine) Answer(ctx context.Context, id task.ID, approve bool) (ledger.Outcome, error) {
	return e.command(id, func(o *operation, t task.Task) (task.Task, error) {
		if approve {
			if resumed, err := o.resumeInterrupted(ctx, id); resumed || err != nil {
				return t, cmp.Or(err, o.dispatch(ctx))
			}
		}
		t, err := o.transition(ctx, id, func(s *lifecycle.Step) error { return s.Answer(approve) })
		if err != nil {
			return t, err
		}
		return t, errors.Join(o.goOn(ctx, t), o.release(ctx), o.dispatch(ctx))
	})
}

// Close drops a task, and removes what pablo made for it if nothing would be lost. With force, unsaved
// work is first saved under a git ref.
func (e *Engine) Close(ctx context.Context, id task.ID, force bool) (ledger.Outcome, error) {
	return e.command(id, func(o *operation, _ task.Task) (task.Task, error) {
		return o.locked(ctx, id, func(before task.Task) (task.Task, error) {
			t, err := o.change(id, func(s *lifecycle.Step) error { s.Close(); return nil })
			if err == nil && !before.Open() { // its closing may have launched agents
				_, err = o.stopRuns(ctx, t)
			}
			if err != nil {
				return t, err
			}
			return o.runEffects(ctx, id, effectOptions{pass: &lifecycle.Pass{}, force: force})
		})
	})
}

// MarkRead notes that the user has seen the news given. Newer news stays unread.
func (e *Engine) MarkRead(id task.ID, news string) error {
	_, err := e.command(id, func(o *operation, _ task.Task) (task.Task, error) {
		return o.change(id, func(s *lifecycle.Step) error {
			if s.Task.Attention.Unread == news {
				s.Task.Attention.Unread = ""
			}
			return nil
		})
	})
	return err
}

// DismissNotices clears the notices. One whose cause remains comes back when it next matters.
func (e *Engine) DismissNotices() error {
	o, err := e.act()
	if err != nil {
		return err
	}
	return o.changeShared(func(shared *task.Shared) { shared.Notices = nil })
}
