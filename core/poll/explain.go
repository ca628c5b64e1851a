package poll

import (
	"context"
	"errors"
	"slices"
	"time"

	"pablo/core/fault"
	"pablo/core/observe"
	"pablo/core/storage"
	"pablo/core/task"
)

// analystWait is how long a poll that is in a hurry waits for its analysts to read the logs.
const analystWait = 3 * time.Second

// noteRed remembers the tasks whose failed checks have logs to read.
func (p *Poller) noteRed(answered []*observe.Observation) {
	for _, seen := range answered {
		if seen.Confirmed && seen.Task.CI.Verdict == task.Red && !slices.Contains(p.red, seen) && len(p.ledger.View(*seen.Task).Unexplained()) > 0 {
			p.red = append(p.red, seen)
			p.awaitsCause = p.awaitsCause || p.ledger.View(*seen.Task).AwaitsCause()
		}
	}
}

// holdAlerts keeps runs from sending the red checks' alerts. Only the poll can ring the terminal's bell, and rank them.
func (p *Poller) holdAlerts() (release func()) {
	var unlocks []func()
	for _, seen := range p.red {
		if unlock, err := p.ledger.Locks.TryLock(storage.AlertLock(seen.Task.ID)); err == nil {
			unlocks = append(unlocks, unlock)
		}
	}
	return func() {
		for _, unlock := range unlocks {
			unlock()
		}
	}
}

// explainRed finds the causes of the red checks, and sends each task's alert as soon as it has them.
func (p *Poller) explainRed(ctx context.Context) error {
	defer p.holdAlerts()()
	var own, left []task.Task
	for _, seen := range p.red {
		if p.request.Hurry && p.analystReads(*seen.Task) {
			left = append(left, *seen.Task)
		} else {
			own = append(own, *seen.Task)
		}
	}
	var failures []error
	tell := func(t task.Task, err error) {
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			p.ledger.Warnf("could not read the logs of %s: %s", p.ledger.Spoken(t), fault.Brief(err))
		}
		failures = append(failures, p.announceCause(ctx, t))
	}
	if len(own) > 0 {
		p.explainer.All(ctx, own, tell)
	}
	waiting, stop := context.WithTimeout(ctx, analystWait)
	defer stop()
	for _, t := range left {
		tell(p.awaitCause(waiting, t))
	}
	p.awaitsCause = false
	return errors.Join(append(failures, p.announceTasks(ctx, p.lesser...))...)
}

func (p *Poller) analystReads(t task.Task) bool {
	return t.LastRun != nil && t.LastRun.Name == task.CIAnalyst && p.queue.Started(t.LastRun.ID)
}

// awaitCause gives the task once another process has explained it, or as it is when ctx ends.
func (p *Poller) awaitCause(ctx context.Context, t task.Task) (task.Task, error) {
	for {
		now, err := p.ledger.Task(t.ID)
		if err != nil {
			return t, err
		}
		if ctx.Err() != nil || !p.ledger.View(now).HasUnreadFailures() {
			return now, nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// AnnounceCause is for a run that has found the cause of a red check. It sends the alert, unless a poll is about to.
func (p *Poller) AnnounceCause(ctx context.Context, t task.Task) error {
	return p.ledger.IfFree(storage.AlertLock(t.ID), func() error { return p.announceCause(ctx, t) })
}

// announceCause sends the alert that has waited for the cause, be it the state's own `notify`.
func (p *Poller) announceCause(ctx context.Context, t task.Task) error {
	seen := &observe.Observation{Task: &t}
	if slices.ContainsFunc(t.Effects, func(e task.Effect) bool { return e.Verb == task.Notify }) {
		p.runEffects(ctx, seen)
	}
	return p.announceTasks(ctx, seen.Task)
}
