package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/poll"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
)

// Poll observes every task once, makes the transitions that are due and runs their effects.
// What fails is in the report; the error is for what kept it from polling at all.
func (e *Engine) Poll(ctx context.Context, request poll.Request) (poll.Report, error) {
	o, err := e.act()
	if err != nil {
		return poll.Report{}, err
	}
	if err := o.checkProject(request.Project); err != nil {
		return poll.Report{}, err
	}
	p := &poller{operation: o, request: request}
	err = p.runInTurn(ctx)
	if locked, busy := errors.AsType[*storage.LockedError](err); busy {
		return poll.Report{Busy: true, Holder: locked.Holder}, nil
	}
	if errors.Is(err, errOvertaken) {
		return p.takeReport(), nil
	}
	if err != nil || len(p.closing) == 0 {
		return p.takeReport(), err
	}
	if !request.LeaveCleanUp {
		err = p.closeDown(ctx)
		return p.takeReport(), err
	}
	report := p.takeReport()
	report.CleanUp = func(ctx context.Context) (poll.Report, error) {
		err := p.closeDown(ctx)
		return p.takeReport(), err
	}
	return report, nil
}

type poller struct {
	*operation
	request  poll.Request
	problems []string
	unheard  []machine.Alert
	// polled is when the last poll ended, as far as this one knows.
	polled time.Time
	// closing are the closed tasks that have effects to run.
	closing []*sighting
}

// errOvertaken ends a poll that was suspended while another went past it, since its facts are the older ones.
var errOvertaken = errors.New("another poll has gone past this one")

// takeReport is what has happened since the last one.
func (p *poller) takeReport() poll.Report {
	report := poll.Report{Events: p.events, Problems: p.problems, Warnings: p.warnings, Unheard: p.unheard}
	p.events, p.problems, p.warnings, p.unheard = nil, nil, nil, nil
	return report
}

func (p *poller) runInTurn(ctx context.Context) error {
	if !p.request.DryRun {
		unlock, err := p.takeTurnAt(storage.PollLock)
		if err != nil {
			return err
		}
		defer unlock()
	}
	return p.run(ctx)
}

// closeDown runs the effects of closed tasks. It needs only their own locks, and so holds up no other poll.
func (p *poller) closeDown(ctx context.Context) error {
	var err error
	for _, seen := range p.closing {
		p.carryOut(ctx, seen)
		err = errors.Join(err, p.announceTask(ctx, seen.task))
	}
	return errors.Join(err, p.release(ctx), p.dispatch(ctx))
}

// checkTurn is for each transaction that stores what the poll has fetched.
func (p *poller) checkTurn(r storage.Reader) error {
	shared, err := r.Shared()
	if err == nil && !shared.Polled.Equal(p.polled) {
		return errOvertaken
	}
	return err
}

func (p *poller) problem(text string) {
	if !slices.Contains(p.problems, text) {
		p.problems = append(p.problems, text)
	}
}

// run decodes the stored tasks once, and reads again only those that have news.
func (p *poller) run(ctx context.Context) error {
	tasks, shared, err := p.prepare(ctx)
	if err != nil {
		return err
	}
	p.polled = shared.Polled
	survey := p.beginSurvey(ctx, tasks, shared.Sources)
	defer survey.end()
	for {
		answered := p.await(survey)
		last := len(survey.pending) == 0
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
func (p *poller) prepare(ctx context.Context) ([]task.Task, task.Shared, error) {
	if p.request.DryRun {
		return p.tasksAndShared()
	}
	if err := p.reap(ctx); err != nil {
		return nil, task.Shared{}, err
	}
	tasks, shared, err := p.tasksAndShared()
	if err != nil {
		return nil, shared, err
	}
	p.followUser(ctx, tasks)
	if len(shared.Starting) == 0 && !slices.ContainsFunc(tasks, func(t task.Task) bool { return t.PendingWorktree != nil }) {
		return tasks, shared, nil
	}
	if err := p.tidy(ctx); err != nil {
		return nil, shared, err
	}
	return p.tasksAndShared()
}

// round acts on the answers so far. A poll has a second one only if a source is slow.
func (p *poller) round(ctx context.Context, survey *survey, answered []*sighting) error {
	// Every task moves before any effect runs, so that a slow one holds up no other's news.
	var busy, refetched []*sighting
	for _, seen := range answered {
		if !seen.due {
			continue
		}
		seen.due = false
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
		seen.pull, seen.issue = nil, nil
	}
	err := p.Store.Update(func(w storage.Writer) error {
		if err := p.checkTurn(w); err != nil {
			return err
		}
		return errors.Join(p.redate(w, refetched), editShared(w, func(shared *task.Shared) { p.updateShared(shared, survey) }))
	})
	if err != nil {
		return err
	}
	for _, seen := range busy {
		if seen.task.Open() {
			p.carryOut(ctx, seen)
		} else if !slices.Contains(p.closing, seen) {
			p.closing = append(p.closing, seen)
		}
	}
	p.compareLocal(ctx, answered)
	released := p.release(ctx)
	for i := 0; i < len(answered) && err == nil; i++ {
		if !slices.Contains(p.closing, answered[i]) {
			err = p.announceTask(ctx, answered[i].task)
		}
	}
	return errors.Join(released, err, p.dispatch(ctx))
}

// apply takes in what was seen of a task, and makes the transitions that follow.
func (seen *sighting) apply(s *lifecycle.Step, pass *lifecycle.Pass) (confirmed bool) {
	if seen.issue != nil {
		s.SeeIssue(*seen.issue)
	}
	if !seen.confirmed || seen.pull != nil && !s.SeePull(*seen.pull) {
		return false
	}
	s.Advance(pass)
	return true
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

func (p *poller) weigh(seen *sighting) weight {
	trial, pass := p.step(*seen.task), seen.pass
	confirmed := seen.apply(trial, &pass)
	refetched := confirmed && seen.pull != nil && seen.task.PR != nil
	if refetched {
		trial.Task.PR.Fetched = seen.task.PR.Fetched
	}
	if len(trial.Task.Effects) > 0 || trial.Finished() || !reflect.DeepEqual(&trial.Task, seen.task) {
		return news
	}
	seen.confirmed = confirmed
	if refetched {
		return sameAgain
	}
	return noNews
}

// redate spares pull requests that were found unchanged another fetch for a while, and a transaction each.
func (p *poller) redate(w storage.Writer, refetched []*sighting) error {
	for _, seen := range refetched {
		t, err := w.Task(seen.task.ID)
		if err == nil && t.Revision == seen.task.Revision && t.PR.Fingerprint == seen.task.PR.Fingerprint {
			t.PR.Fetched = p.now()
			err = record(w, p.step(t))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decide records one task's news, and reports whether it has effects to run.
func (p *poller) decide(seen *sighting) (hasEffects bool, err error) {
	// A command that is at work on the task is changing the very facts that were fetched.
	confirmed := false
	err = p.ifFree(storage.TaskLock(seen.task.ID), func() error {
		t, err := p.changeWith(seen.task.ID, func(w storage.Writer, s *lifecycle.Step) error {
			if err := p.checkTurn(w); err != nil {
				return err
			}
			seen.overtaken = s.Task.Revision != seen.task.Revision
			confirmed = !seen.overtaken && seen.apply(s, &seen.pass)
			return nil
		})
		if err == nil {
			seen.task, hasEffects = &t, len(t.Effects) > 0
		}
		return err
	})
	seen.confirmed = confirmed && err == nil
	return hasEffects, err
}

// carryOut runs a task's effects, and goes on through the states that they lead to.
func (p *poller) carryOut(ctx context.Context, seen *sighting) {
	unlock, err := p.Locks.TryLock(storage.TaskLock(seen.task.ID))
	if err != nil {
		return // whoever holds it runs the effects
	}
	defer unlock()
	options := effectOptions{pass: &seen.pass, tried: seen.failed}
	if seen.confirmed {
		options.confirmed = seen.task
	}
	_, failure := p.runEffects(ctx, seen.task.ID, options)
	t, err := p.task(seen.task.ID)
	failure = cmp.Or(failure, err)
	if failure != nil {
		p.problem(fmt.Sprintf("task %d (%s): %s", seen.task.ID, seen.task.Branch, fault.Brief(failure)))
	}
	if err != nil {
		return
	}
	seen.overtaken = seen.overtaken || t.Revision != seen.task.Revision && t.Cause.By == task.ByUser || !samePull(seen.task, &t)
	seen.task, seen.confirmed = &t, seen.confirmed && !seen.overtaken
	seen.failed = slices.DeleteFunc(slices.Clone(t.Effects), func(e task.Effect) bool { return e.Error == "" || p.unreachable[sourceOf(t, e)] })
}

func (p *poller) updateShared(shared *task.Shared, survey *survey) {
	p.polled = p.now()
	shared.Polled = p.polled
	if p.request.Project == "" || shared.Sources == nil {
		shared.Sources = standings{}
	}
	maps.Copy(shared.Sources, survey.sources)
	if pause := shared.Pause; pause != nil && !runs.Paused(*shared, p.now()) {
		shared.Pause = nil
	}
	if _, said := shared.Notices[harnessNotice]; said && p.allHarnessesInstalled() {
		delete(shared.Notices, harnessNotice)
	}
}
