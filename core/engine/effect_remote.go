package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/tracker"
)

// lookAgain refreshes the pull request just before an effect on it, and says whether the effect must now wait.
func (o *operation) lookAgain(ctx context.Context, t task.Task, effect task.Effect) (_ task.Task, waits bool, _ error) {
	pull, found, err := o.findPull(ctx, t)
	if err != nil || !found {
		return t, false, err
	}
	t, err = o.change(t.ID, func(s *lifecycle.Step) error {
		// What the user has just typed outranks what anyone did on the forge before.
		if s.Task.Cause.By == task.ByUser && effect.Attempts == 0 && !effect.Begun && pull.State == task.PullOpen {
			s.OwnPull(pull)
		} else if !s.SeePull(pull) {
			waits = true
		}
		waits = waits || s.Waits(effect)
		if !waits && s.Task.PR.Draft == (effect.Verb == task.MarkReady) {
			s.Attempt(effect)
		}
		return nil
	})
	return t, waits, err
}

func (o *operation) markDraft(ctx context.Context, t task.Task, effect task.Effect) (effectResult, error) {
	t, waits, err := o.lookAgain(ctx, t, effect)
	if err != nil || waits {
		return effectResult{later: waits}, err
	}
	if !t.HasOpenPR() || t.PR.Draft {
		return effectResult{did: o.view(t).Untold(effect)}, nil
	}
	pull, err := o.Forge.SetDraft(ctx, *t.PR, true)
	if errors.Is(err, forge.ErrNoDrafts) {
		return effectResult{}, nil
	}
	return effectResult{
		did:    fmt.Sprintf("turned %s into a draft", t.PR.Ref),
		record: func(_ storage.Writer, s *lifecycle.Step) error { s.OwnPull(maskPull(pull)); return nil },
	}, err
}

func (o *operation) markReady(ctx context.Context, t task.Task, effect task.Effect) (effectResult, error) {
	t, waits, err := o.lookAgain(ctx, t, effect)
	if err != nil || waits {
		return effectResult{later: waits}, err
	}
	if err := o.view(t).MustHavePull(); err != nil {
		return effectResult{}, err
	}
	var did []string
	wasDraft, pull := t.PR.Draft, *t.PR
	if wasDraft {
		if pull, err = o.Forge.SetDraft(ctx, pull, false); err != nil {
			return effectResult{}, err
		}
		did = append(did, fmt.Sprintf("marked %s ready for review", pull.Ref))
	} else if untold := o.view(t).Untold(effect); untold != "" {
		did = append(did, untold)
	}
	// A reviewer who has left the team must not keep the task from moving on.
	var notAsked error
	if reviewers := o.view(t).Rerequest(); len(reviewers) > 0 {
		notAsked = o.Forge.RequestReviews(ctx, pull.Ref, reviewers)
		if notAsked == nil {
			did = append(did, fmt.Sprintf("asked %s to review again", lifecycle.Enumerate(asStrings(reviewers))))
		}
	}
	return effectResult{did: strings.Join(did, " and "), record: func(_ storage.Writer, s *lifecycle.Step) error {
		if wasDraft {
			s.OwnPull(maskPull(pull))
		}
		s.BeginReview(wasDraft)
		if notAsked != nil {
			s.Newsf("could not ask the last round's reviewers again: %s", fault.Brief(notAsked))
		}
		return nil
	}}, nil
}

func asStrings[S ~string](items []S) []string {
	converted := make([]string, len(items))
	for i, item := range items {
		converted[i] = string(item)
	}
	return converted
}

// takeBaseline dates a move by hand on the forge's and the tracker's own clocks. If they cannot be reached
// at once, the guess that was made on entering stands, since waiting would swallow the signals in between.
func (o *operation) takeBaseline(ctx context.Context, t task.Task) effectResult {
	fresh, err := o.refreshed(ctx, t)
	baseline := o.view(fresh).LastActivity()
	timely := err == nil && o.now().Sub(t.Since).Abs() < time.Minute && !baseline.IsZero()
	return effectResult{unbegun: true, record: func(_ storage.Writer, s *lifecycle.Step) error {
		switch {
		case timely:
			s.Task.QA = task.QAWindow{Baseline: baseline}
			// Or a tracker with no history would date what stands now at its next edit. A `link` meanwhile wins.
			if fresh.Issue != nil && s.Task.Revision == t.Revision {
				s.SeeIssue(*fresh.Issue)
			}
		case !s.Task.QA.Guessed: // an older pablo queued the effect
			s.GuessBaseline()
		}
		return nil
	}}
}

var errUnreachable = errors.New("it has not answered this poll")

// refreshed is the task with its pull request and issue as they are now. Nothing is recorded.
func (o *operation) refreshed(ctx context.Context, t task.Task) (task.Task, error) {
	if o.unreachable[task.ForgeSource(t.Remotes.Upstream.Repo.Host)] || t.Issue != nil && o.unreachable[task.TrackerSource(t.Issue.Ref.Tracker, t.Issue.Ref.Repo.Host)] {
		return t, errUnreachable
	}
	if t.PR != nil {
		pull, err := o.fetchPull(ctx, t.PR.Ref)
		if err != nil {
			return t, err
		}
		t.PR = &pull
	}
	if t.Issue != nil {
		issue, err := o.observeIssue(ctx, t)
		if err != nil {
			return t, err
		}
		t.Issue = &issue
	}
	return t, nil
}

func (o *operation) setStatus(ctx context.Context, t task.Task, status string) (effectResult, error) {
	if t.Issue == nil {
		return effectResult{}, nil
	}
	issues, err := o.tracker(t.Issue.Ref)
	if err != nil {
		return effectResult{}, err
	}
	changed := !strings.EqualFold(t.Issue.Status, status)
	if changer, tells := issues.(tracker.StatusChanger); tells {
		changed, err = changer.ChangeStatus(ctx, t.Issue.Ref, status)
	} else {
		err = issues.SetStatus(ctx, t.Issue.Ref, status)
	}
	if !changed {
		return noted("found %s set to `%s` already", t.Label(), status), err
	}
	return effectResult{did: fmt.Sprintf("set %s to `%s`", t.Label(), status)}, err
}
