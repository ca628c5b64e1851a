package poll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"pablo/core/effect"
	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/observe"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
)

// round acts on the answers so far. A poll has a second one only if a source is slow.
func (p *Poller) round(ctx context.Context, survey *observe.Survey, answered []*observe.Observation) error {
	// Every task moves before any effect runs, so that a slow one holds up no other's news.
	var busy, refetched []*observe.Observation
	for _, seen := range answered {
		if !seen.Due {
			continue
		}
		seen.Due = false
		switch p.classify(seen) {
		case noNews:
		case unchanged:
			refetched = append(refetched, seen)
		case news:
			hasEffects, err := p.decide(seen)
			if err != nil {
				return err
			}
			if hasEffects {
				busy = append(busy, seen)
			}
		}
		seen.Pull, seen.Issue = nil, nil
	}
	var newRequests []task.ReviewRequest
	err := p.ledger.Update(func(tx *ledger.Tx) error {
		if err := p.checkTurn(tx); err != nil {
			return err
		}
		return errors.Join(p.markFetched(tx, refetched), tx.EditShared(func(shared *task.Shared) {
			p.updateShared(shared, survey)
			newRequests = p.updateRequests(&shared.Reviews, survey)
		}))
	})
	if err != nil {
		return err
	}
	p.noteRed(answered)
	defer p.holdAlerts()() // before the effects start the analysts
	for _, seen := range busy {
		if seen.Task.Open() {
			p.runEffects(ctx, seen)
		} else if !slices.Contains(p.closing, seen) {
			p.closing = append(p.closing, seen)
		}
	}
	p.compareLocal(ctx, answered)
	released := errors.Join(p.queue.Release(ctx), p.announceRequests(ctx, newRequests))
	known := make([]*task.Task, 0, len(answered))
	for _, seen := range answered {
		if !slices.Contains(p.closing, seen) {
			known = append(known, seen.Task)
		}
	}
	err = p.announceTasks(ctx, known...)
	running := observe.Scope{Project: p.request.Project, RunningChecks: true}
	p.pending.ChecksRunning = !p.ledger.Settings.ExactInterval && slices.ContainsFunc(answered, func(seen *observe.Observation) bool {
		return running.Has(p.ledger.View(*seen.Task))
	})
	return errors.Join(released, err)
}

// finding is what an observation asks of the store.
type finding int

const (
	// noNews is most tasks in most polls.
	noNews finding = iota
	// unchanged is a pull request that was fetched in full, and is as it was.
	unchanged
	news
)

func (p *Poller) classify(seen *observe.Observation) finding {
	trial, pass := p.ledger.Step(*seen.Task), seen.Pass
	confirmed := seen.Apply(trial, &pass)
	refetched := confirmed && seen.Pull != nil && seen.Task.PR != nil
	if refetched {
		trial.SetFetched(seen.Task.PR.Fetched)
	}
	if len(trial.Task().Effects) > 0 || trial.Finished() || !reflect.DeepEqual(new(trial.Task()), seen.Task) {
		return news
	}
	seen.Confirmed = confirmed
	if refetched {
		return unchanged
	}
	return noNews
}

// markFetched spares pull requests that were found unchanged another fetch for a while, and a transaction each.
func (p *Poller) markFetched(tx *ledger.Tx, refetched []*observe.Observation) error {
	for _, seen := range refetched {
		t, err := tx.Task(seen.Task.ID)
		if err == nil && t.Revision == seen.Task.Revision && fingerprint(t) == fingerprint(*seen.Task) {
			tx.Begin(t).SetFetched(p.ledger.Now())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func fingerprint(t task.Task) task.Fingerprint {
	if t.PR == nil {
		return ""
	}
	return t.PR.Fingerprint
}

// decide records one task's news, and reports whether it has effects to run.
func (p *Poller) decide(seen *observe.Observation) (hasEffects bool, err error) {
	// A command that is at work on the task is changing the very facts that were fetched.
	confirmed := false
	err = p.ledger.IfFree(storage.TaskLock(seen.Task.ID), func() error {
		t, err := p.ledger.ChangeWith(seen.Task.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
			if err := p.checkTurn(tx); err != nil {
				return err
			}
			// "Nothing has changed" says nothing of a pull request that another process has stored since.
			seen.Overtaken = s.Task().Revision != seen.Task.Revision || seen.Pull == nil && fingerprint(s.Task()) != fingerprint(*seen.Task)
			confirmed = !seen.Overtaken && seen.Apply(s, &seen.Pass)
			return nil
		})
		if err == nil {
			seen.Task, hasEffects = &t, len(t.Effects) > 0
		}
		return err
	})
	seen.Confirmed = confirmed && err == nil
	return hasEffects, err
}

// runEffects runs a task's effects, and goes on through the states that they lead to.
func (p *Poller) runEffects(ctx context.Context, seen *observe.Observation) {
	unlock, err := p.ledger.Locks.TryLock(storage.TaskLock(seen.Task.ID))
	if err != nil {
		return // whoever holds it runs the effects
	}
	defer unlock()
	options := effect.Options{Pass: &seen.Pass, Tried: p.failed[seen.Task.ID]}
	if seen.Confirmed {
		options.Confirmed = seen.Task
	}
	_, failure := p.effects.Run(ctx, seen.Task.ID, options)
	t, err := p.ledger.Task(seen.Task.ID)
	failure = cmp.Or(failure, err)
	if failure != nil {
		p.problem(fmt.Sprintf("%s (%s): %s", p.ledger.Spoken(*seen.Task), seen.Task.Branch, fault.Brief(failure)))
	}
	if err != nil {
		return
	}
	seen.Overtaken = seen.Overtaken || t.Revision != seen.Task.Revision && t.Cause.By == task.ByUser || !effect.SamePull(seen.Task, &t)
	seen.Task, seen.Confirmed = &t, seen.Confirmed && !seen.Overtaken
	p.failed[t.ID] = slices.DeleteFunc(slices.Clone(t.Effects), func(e task.Effect) bool { return e.Error == "" || p.effects.Untried(t, e) })
}

func (p *Poller) updateShared(shared *task.Shared, survey *observe.Survey) {
	p.polled = p.ledger.Now()
	shared.Polled = p.polled
	if p.request.Project == "" && !p.request.Quick || shared.Sources == nil {
		shared.Sources = observe.Sources{}
	}
	maps.Copy(shared.Sources, survey.Sources)
	if pause := shared.Pause; pause != nil && !runs.Paused(*shared, p.ledger.Now()) {
		shared.Pause = nil
	}
	p.queue.ClearHarnessNotice(shared)
}
