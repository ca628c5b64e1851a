package effect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/observe"
	"pablo/core/task"
	"pablo/core/text"
)

// refetchPull refreshes the pull request just before an effect on it, and says whether the effect must now wait.
func (e *Runner) refetchPull(ctx context.Context, t task.Task, effect task.Effect) (_ task.Task, waits bool, _ error) {
	pull, found, err := e.observer.FindPull(ctx, t)
	if err != nil || !found {
		return t, false, err
	}
	t, err = e.ledger.Apply(t.ID, func(s *lifecycle.Step) {
		// What the user has just typed outranks what anyone did on the forge before, if this effect is what they typed.
		typed := s.Task().Cause.By == task.ByUser && slices.ContainsFunc(s.Task().Effects, effect.Is)
		if typed && effect.Attempts == 0 && !effect.Begun && pull.State == task.PullOpen {
			s.OwnPull(pull)
		} else if !s.SeePull(pull) {
			waits = true
		}
		waits = waits || s.Waits(effect)
		if !waits && s.Task().PR.Draft == (effect.Verb == task.MarkReady) {
			s.Attempt(effect)
		}
	})
	return t, waits, err
}

func (e *Runner) markDraft(ctx context.Context, t task.Task, effect task.Effect) (result, error) {
	t, waits, err := e.refetchPull(ctx, t, effect)
	if err != nil || waits {
		return result{later: waits}, err
	}
	if !t.HasOpenPR() || t.PR.Draft {
		return result{did: e.ledger.View(t).Untold(effect)}, nil
	}
	pull, err := e.forge(t.Project, t.Host()).SetDraft(ctx, *t.PR, true)
	if errors.Is(err, forge.ErrNoDrafts) {
		return result{}, nil
	}
	return result{
		did:    fmt.Sprintf("turned %s into a draft", t.PR.Ref),
		record: func(_ *ledger.Tx, s *lifecycle.Step) error { s.OwnPull(observe.MaskPull(pull)); return nil },
	}, err
}

func (e *Runner) markReady(ctx context.Context, t task.Task, effect task.Effect) (result, error) {
	t, waits, err := e.refetchPull(ctx, t, effect)
	if err != nil || waits {
		return result{later: waits}, err
	}
	if err := e.ledger.View(t).MustHavePull(); err != nil {
		return result{}, err
	}
	var did []string
	wasDraft, pull := t.PR.Draft, *t.PR
	if wasDraft {
		pull, err = e.forge(t.Project, t.Host()).SetDraft(ctx, pull, false)
		if err != nil {
			return result{}, err
		}
		did = append(did, fmt.Sprintf("marked %s ready for review", pull.Ref))
	} else if untold := e.ledger.View(t).Untold(effect); untold != "" {
		did = append(did, untold)
	}
	// A reviewer who has left the team must not keep the task from moving on.
	var notAsked error
	if reviewers := e.ledger.View(t).Rerequest(); len(reviewers) > 0 {
		notAsked = e.forge(t.Project, t.Host()).RequestReviews(ctx, pull.Ref, reviewers)
		if outsiders, some := errors.AsType[*forge.NotAskedError](notAsked); some {
			notAsked, reviewers = nil, slices.DeleteFunc(reviewers, func(login task.Login) bool { return slices.Contains(outsiders.Reviewers, login) })
		}
		if notAsked == nil && len(reviewers) > 0 {
			did = append(did, fmt.Sprintf("asked %s to review again", english.Some(text.Strings(reviewers))))
		}
	}
	return result{did: strings.Join(did, " and "), record: func(_ *ledger.Tx, s *lifecycle.Step) error {
		if wasDraft {
			s.OwnPull(observe.MaskPull(pull))
		}
		s.BeginReview(wasDraft)
		if notAsked != nil {
			s.Newsf("could not ask the last round's reviewers again: %s", fault.Brief(notAsked))
		}
		return nil
	}}, nil
}

// takeBaseline dates a move by hand on the forge's and the tracker's own clocks. If they cannot be reached
// at once, the guess that was made on entering stands, since waiting would swallow the signals in between.
func (e *Runner) takeBaseline(ctx context.Context, t task.Task) result {
	fresh, err := e.observer.Refreshed(ctx, t)
	baseline := e.ledger.View(fresh).LastActivity()
	timely := err == nil && e.ledger.Now().Sub(t.Since).Abs() < time.Minute && !baseline.IsZero()
	return result{onlyRecords: true, record: func(_ *ledger.Tx, s *lifecycle.Step) error {
		if !timely {
			return nil
		}
		s.SetBaseline(baseline)
		// Store the issue too, or a tracker without history would date today's labels at its next edit.
		// If `link` has changed the issue meanwhile, that one stays.
		if fresh.Issue != nil && s.Task().Revision == t.Revision {
			s.SeeIssue(*fresh.Issue)
		}
		return nil
	}}
}

func (e *Runner) setStatus(ctx context.Context, t task.Task, status string) (result, error) {
	if t.Issue == nil {
		return result{}, nil
	}
	issues, err := e.trackers.For(t.Issue.Ref)
	if err != nil {
		return result{}, err
	}
	changed, err := issues.SetStatus(ctx, t.Issue.Ref, status)
	if !changed {
		return noted("found %s set to `%s` already", t.Label(), status), err
	}
	return result{did: fmt.Sprintf("set %s to `%s`", t.Label(), status)}, err
}
