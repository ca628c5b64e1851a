// Package poll observes every task, moves those that have news, and runs their effects.
package poll

import (
	"context"
	"errors"
	"slices"
	"time"

	"pablo/core/checkout"
	"pablo/core/effect"
	"pablo/core/explain"
	"pablo/core/land"
	"pablo/core/ledger"
	"pablo/core/observe"
	"pablo/core/queue"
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
		p.closing, p.red = nil, nil
		return nil
	}
	return err
}

// HasCleanUp reports whether the poll has found closed tasks with effects to run, or red checks with logs to read.
func (p *Poller) HasCleanUp() bool { return len(p.closing)+len(p.red) > 0 }

// Poller is one poll.
type Poller struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	observer  *observe.Observer
	worktrees *worktree.Manager
	queue     *queue.Queue
	branches  *land.Branches
	effects   *effect.Runner
	explainer *explain.Explainer

	request Request
	// pending is what the next report will say, besides what the ledger has.
	pending Report
	// polled is when the last poll ended, as far as this one knows.
	polled time.Time
	// upstreams are the projects' repositories.
	upstreams map[task.Project]task.Upstream
	// closing are the closed tasks that have effects to run.
	closing []*observe.Observation
	// red are the tasks whose failed checks have logs to read.
	red []*observe.Observation
	// awaitsCause is set while the alert of one of those is yet to come, and lesser are the tasks whose alerts follow it.
	awaitsCause bool
	lesser      []*task.Task
	// failed are the effects that have had their try in this poll.
	failed map[task.ID][]task.Effect
}

// New prepares a poll.
func New(
	request Request, ledger *ledger.Ledger, checkouts *checkout.Checkouts, observer *observe.Observer,
	worktrees *worktree.Manager, queue *queue.Queue, branches *land.Branches, effects *effect.Runner, explainer *explain.Explainer,
) *Poller {
	return &Poller{
		ledger: ledger, checkouts: checkouts, observer: observer, worktrees: worktrees, queue: queue,
		branches: branches, effects: effects, explainer: explainer, request: request, failed: map[task.ID][]task.Effect{},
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

// CleanUp reads the logs of red checks, and runs the effects of closed tasks. It needs only their own locks, and so holds up no other poll.
func (p *Poller) CleanUp(ctx context.Context) error {
	err := p.explainRed(ctx)
	for _, seen := range p.closing {
		p.runEffects(ctx, seen)
		err = errors.Join(err, p.announceTasks(ctx, seen.Task))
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
	p.polled, p.upstreams = shared.Polled, p.findUpstreams(ctx, shared.Reviews.Upstreams)
	requests := task.ReviewRequests{Waiting: shared.Reviews.Waiting, Upstreams: p.upstreams}
	scope := observe.Scope{Project: p.request.Project, RunningChecks: p.request.Quick, Now: p.request.Now}
	survey := p.observer.BeginSurvey(ctx, tasks, shared.Sources, requests, scope)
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
			err = p.dryRun(answered)
		}
		if last || err != nil {
			return err
		}
	}
}

// prepare clears up after processes that have died, and catches up with what the user has done in git.
func (p *Poller) prepare(ctx context.Context) ([]task.Task, task.Shared, error) {
	if p.request.DryRun || p.request.Quick {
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
	if err := p.worktrees.UndoAllPending(ctx); err != nil {
		return nil, shared, err
	}
	return p.ledger.TasksAndShared()
}
