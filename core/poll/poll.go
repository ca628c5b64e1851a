// Package poll observes every task, moves those that have news, and runs their effects.
package poll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"pablo/core/checkout"
	"pablo/core/effect"
	"pablo/core/fault"
	"pablo/core/land"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/observe"
	"pablo/core/queue"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/worktree"
)

// Poll observes every task once, makes the transitions that are due and runs the effects of open tasks.
// What fails is in the report; the error is for what kept it from polling at all.
func (p *Poller) Poll(ctx context.Context) error {
	if err := p.ledger.Settings.CheckProject(p.request.Project); err != nil {
		return err
	}
	err := p.inTurn(storage.PollLock, func() error { return p.run(ctx) })
	if errors.Is(err, errOvertaken) {
		p.closing = nil
		return nil
	}
	return err
}

// HasCleanUp reports whether the poll has found closed tasks with effects to run.
func (p *Poller) HasCleanUp() bool { return len(p.closing) > 0 }

// Poller is one poll.
type Poller struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	observer  *observe.Observer
	worktrees *worktree.Manager
	queue     *queue.Queue
	branches  *land.Branches
	effects   *effect.Runner

	request Request
	// pending is what the next report will say, besides what the ledger has.
	pending Report
	// polled is when the last poll ended, as far as this one knows.
	polled time.Time
	// closing are the closed tasks that have effects to run.
	closing []*observe.Observation
	// failed are the effects that have had their try in this poll.
	failed map[task.ID][]task.Effect
}

// New prepares a poll.
func New(
	request Request, ledger *ledger.Ledger, checkouts *checkout.Checkouts, observer *observe.Observer,
	worktrees *worktree.Manager, queue *queue.Queue, branches *land.Branches, effects *effect.Runner,
) *Poller {
	return &Poller{
		ledger: ledger, checkouts: checkouts, observer: observer, worktrees: worktrees, queue: queue,
		branches: branches, effects: effects, request: request, failed: map[task.ID][]task.Effect{},
	}
}

// errOvertaken ends a poll that was suspended while another went past it, since its facts are the older ones.
var errOvertaken = errors.New("another poll has gone past this one")

// TakeReport is what has happened since the last one.
func (p *Poller) TakeReport() Report {
	report, outcome := p.pending, p.ledger.TakeOutcome()
	report.Events, report.Warnings = outcome.Events, outcome.Warnings
	p.pending = Report{}
	return report
}

// inTurn does the work unless another process is at it. A dry run waits for nobody.
func (p *Poller) inTurn(lock storage.LockName, work func() error) error {
	if p.request.DryRun {
		return work()
	}
	unlock, err := p.ledger.TakeTurnAt(lock)
	if locked, busy := errors.AsType[*storage.LockedError](err); busy {
		p.pending.Busy, p.pending.Holder = true, locked.Holder
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

// CleanUp runs the effects of closed tasks. It needs only their own locks, and so holds up no other poll.
func (p *Poller) CleanUp(ctx context.Context) error {
	var err error
	for _, seen := range p.closing {
		p.carryOut(ctx, seen)
		err = errors.Join(err, p.announceTask(ctx, seen.Task))
	}
	return errors.Join(err, p.queue.Release(ctx))
}

// checkTurn is for each transaction that stores what the poll has fetched.
func (p *Poller) checkTurn(r storage.Reader) error {
	shared, err := r.Shared()
	if err == nil && !shared.Polled.Equal(p.polled) {
		return errOvertaken
	}
	return err
}

func (p *Poller) problem(text string) {
	if !slices.Contains(p.pending.Problems, text) {
		p.pending.Problems = append(p.pending.Problems, text)
	}
}

// run decodes the stored tasks once, and reads again only those that have news.
func (p *Poller) run(ctx context.Context) error {
	tasks, shared, err := p.prepare(ctx)
	if err != nil {
		return err
	}
	p.polled = shared.Polled
	survey := p.observer.BeginSurvey(ctx, tasks, shared.Sources, p.request.Project, p.request.Now)
	defer survey.End()
	for {
		answered, problems := p.observer.Await(survey)
		for _, problem := range problems {
			p.problem(problem)
		}
		last := survey.Done()
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx) // being told to stop is no source's fault
		case !p.request.DryRun:
			err = p.round(ctx, survey, answered)
		case last:
			err = p.rehearse(answered)
		}
		if last || err != nil {
			return err
		}
	}
}

// prepare clears up after processes that have died, and catches up with what the user has done in git.
func (p *Poller) prepare(ctx context.Context) ([]task.Task, task.Shared, error) {
	if p.request.DryRun {
		return p.ledger.TasksAndShared()
	}
	tasks, shared, err := p.ledger.TasksAndShared()
	if err != nil {
		return nil, shared, err
	}
	p.worktrees.FollowGit(ctx, tasks)
	if len(shared.Starting) == 0 && !slices.ContainsFunc(tasks, func(t task.Task) bool { return t.PendingWorktree != nil }) {
		return tasks, shared, nil
	}
	if err := p.worktrees.Tidy(ctx); err != nil {
		return nil, shared, err
	}
	return p.ledger.TasksAndShared()
}

// round acts on the answers so far. A poll has a second one only if a source is slow.
func (p *Poller) round(ctx context.Context, survey *observe.Survey, answered []*observe.Observation) error {
	// Every task moves before any effect runs, so that a slow one holds up no other's news.
	var busy, refetched []*observe.Observation
	for _, seen := range answered {
		if !seen.Due {
			continue
		}
		seen.Due = false
		switch p.weigh(seen) {
		case noNews:
		case sameAgain:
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
	err := p.ledger.Update(func(tx *ledger.Tx) error {
		if err := p.checkTurn(tx); err != nil {
			return err
		}
		return errors.Join(p.redate(tx, refetched), tx.EditShared(func(shared *task.Shared) { p.updateShared(shared, survey) }))
	})
	if err != nil {
		return err
	}
	for _, seen := range busy {
		if seen.Task.Open() {
			p.carryOut(ctx, seen)
		} else if !slices.Contains(p.closing, seen) {
			p.closing = append(p.closing, seen)
		}
	}
	p.compareLocal(ctx, answered)
	released := p.queue.Release(ctx)
	for i := 0; i < len(answered) && err == nil; i++ {
		if !slices.Contains(p.closing, answered[i]) {
			err = p.announceTask(ctx, answered[i].Task)
		}
	}
	return errors.Join(released, err)
}

// weight is what a sighting asks of the store.
type weight int

const (
	// noNews is most tasks in most polls.
	noNews weight = iota
	// sameAgain is a pull request that was fetched in full, and is as it was.
	sameAgain
	news
)

func (p *Poller) weigh(seen *observe.Observation) weight {
	trial, pass := p.ledger.Step(*seen.Task), seen.Pass
	confirmed := seen.Apply(trial, &pass)
	refetched := confirmed && seen.Pull != nil && seen.Task.PR != nil
	if refetched {
		trial.SetFetched(seen.Task.PR.Fetched)
	}
	if len(trial.Task.Effects) > 0 || trial.Finished() || !reflect.DeepEqual(&trial.Task, seen.Task) {
		return news
	}
	seen.Confirmed = confirmed
	if refetched {
		return sameAgain
	}
	return noNews
}

// redate spares pull requests that were found unchanged another fetch for a while, and a transaction each.
func (p *Poller) redate(tx *ledger.Tx, refetched []*observe.Observation) error {
	for _, seen := range refetched {
		t, err := tx.Task(seen.Task.ID)
		if err == nil && t.Revision == seen.Task.Revision && t.PR.Fingerprint == seen.Task.PR.Fingerprint {
			tx.Begin(t).SetFetched(p.ledger.Now())
		}
		if err != nil {
			return err
		}
	}
	return nil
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
			seen.Overtaken = s.Task.Revision != seen.Task.Revision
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

// carryOut runs a task's effects, and goes on through the states that they lead to.
func (p *Poller) carryOut(ctx context.Context, seen *observe.Observation) {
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
		p.problem(fmt.Sprintf("task %d (%s): %s", seen.Task.ID, seen.Task.Branch, fault.Brief(failure)))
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
	if p.request.Project == "" || shared.Sources == nil {
		shared.Sources = observe.Sources{}
	}
	maps.Copy(shared.Sources, survey.Sources)
	if pause := shared.Pause; pause != nil && !runs.Paused(*shared, p.ledger.Now()) {
		shared.Pause = nil
	}
	p.queue.ClearHarnessNotice(shared)
}
