package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// PollRequest says how to poll.
type PollRequest struct {
	// Project narrows the poll to one project.
	Project task.Project
	// Now cuts short the back-off of sources that have been failing, though never a rate limit.
	Now bool
	// DryRun reports the first transitions and the effects that they would have, and changes nothing.
	DryRun bool
}

// PollReport is what one poll did.
type PollReport struct {
	// Busy is set when another process was polling, so that this one did nothing.
	Busy   bool
	Events []Event
	// Problems are what could not be polled or done, each with its cure.
	Problems []string
	Warnings []string
	// Unheard are alerts for which there was no desktop.
	Unheard []Alert
}

// Poll observes every task once, makes the transitions that are due and runs their effects.
// What fails is in the report; the error is for what kept it from polling at all.
func (e *Engine) Poll(ctx context.Context, request PollRequest) (PollReport, error) {
	o, err := e.act()
	if err != nil {
		return PollReport{}, err
	}
	if err := o.checkProject(request.Project); err != nil {
		return PollReport{}, err
	}
	p := &poll{operation: o, request: request}
	if !request.DryRun {
		unlock, err := o.Locks.TryLock(pollLock)
		if errors.Is(err, ErrLocked) {
			return PollReport{Busy: true}, nil
		}
		if err != nil {
			return PollReport{}, err
		}
		defer unlock()
	}
	err = p.run(ctx)
	return PollReport{Events: o.events, Problems: p.problems, Warnings: o.warnings, Unheard: p.unheard}, err
}

type poll struct {
	*operation
	request  PollRequest
	problems []string
	unheard  []Alert
}

func (p *poll) problem(text string) {
	if !slices.Contains(p.problems, text) {
		p.problems = append(p.problems, text)
	}
}

func (p *poll) run(ctx context.Context) error {
	if !p.request.DryRun {
		if err := errors.Join(p.reap(ctx), p.tidy(ctx), p.followUser(ctx)); err != nil {
			return err
		}
	}
	survey, err := p.survey(ctx)
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx) // being told to stop is no source's fault
	}
	if p.request.DryRun {
		for _, seen := range survey.sightings {
			p.rehearse(seen)
		}
		return nil
	}
	// Every task moves before any effect runs, so that a slow one holds up no other's news.
	var busy []*sighting
	for _, seen := range survey.sightings {
		hasEffects, err := p.decide(seen)
		if err != nil {
			return err
		}
		if hasEffects {
			busy = append(busy, seen)
		}
	}
	if err := p.changeShared(func(shared *task.Shared) { p.updateShared(shared, survey) }); err != nil {
		return err
	}
	for _, closed := range []bool{false, true} { // a teardown can take minutes
		for _, seen := range busy {
			if seen.task.Open() != closed {
				p.carryOut(ctx, seen)
			}
		}
	}
	return errors.Join(p.release(ctx), p.announce(ctx), p.dispatch(ctx))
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

func (seen *sighting) newPass() *lifecycle.Pass {
	return &lifecycle.Pass{IssueKnown: seen.issue != nil}
}

// decide records one task's news, and reports whether it has effects to run.
func (p *poll) decide(seen *sighting) (hasEffects bool, err error) {
	// Most tasks are quiet in most polls, and need no transaction.
	trial := p.step(seen.task)
	seen.apply(trial, seen.newPass())
	seen.pass = seen.newPass()
	if len(trial.Task.Effects) == 0 && !trial.Finished() && reflect.DeepEqual(trial.Task, seen.task) {
		return false, nil
	}
	// A command that is at work on the task is changing the very facts that were fetched.
	unlock, err := p.Locks.TryLock(taskLock(seen.task.ID))
	if errors.Is(err, ErrLocked) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer unlock()
	seen.task, err = p.change(seen.task.ID, func(s *lifecycle.Step) error {
		seen.confirmed = s.Task.Revision == seen.task.Revision && seen.apply(s, seen.pass)
		return nil
	})
	return len(seen.task.Effects) > 0, err
}

// carryOut runs a task's effects, and goes on through the states that they lead to.
func (p *poll) carryOut(ctx context.Context, seen *sighting) {
	unlock, err := p.Locks.TryLock(taskLock(seen.task.ID))
	if err != nil {
		return // whoever holds it runs the effects
	}
	defer unlock()
	_, err = p.runEffects(ctx, seen.task.ID, effectOptions{pass: seen.pass, advance: seen.confirmed})
	if err != nil {
		p.problem(fmt.Sprintf("task %d (%s): %s", seen.task.ID, seen.task.Branch, brief(err)))
	}
}

func (p *poll) rehearse(seen *sighting) {
	s := p.step(seen.task)
	seen.apply(s, seen.newPass())
	p.report(s)
	effects := p.step(s.Task)
	for _, effect := range s.Task.Effects {
		if !effect.Declined() {
			effects.Notef("would %s", s.Describe(effect))
		}
	}
	p.report(effects)
}

func (p *poll) updateShared(shared *task.Shared, survey survey) {
	shared.Polled = p.now()
	if p.request.Project == "" || shared.Sources == nil {
		shared.Sources = map[task.SourceName]task.Source{}
	}
	for name, source := range survey.sources {
		shared.Sources[name] = source
	}
	if pause := shared.Pause; pause != nil && !paused(*shared, p.now()) {
		shared.Pause = nil
	}
	if _, said := shared.Notices[harnessNotice]; said && p.allHarnessesInstalled() {
		delete(shared.Notices, harnessNotice)
	}
}

// announce alerts the user to each task that has become their turn. It records first, so that a
// crash can lose an alert but never repeat one.
func (p *poll) announce(ctx context.Context) error {
	tasks, err := read(p.Store, Reader.Tasks)
	if err != nil {
		return err
	}
	for _, t := range tasks {
		trial := p.step(t)
		if trial.Announce(); reflect.DeepEqual(trial.Task.Attention, t.Attention) {
			continue
		}
		var news string
		if t, err = p.change(t.ID, func(s *lifecycle.Step) error { news = s.Announce(); return nil }); err != nil {
			return err
		}
		if news == "" || !p.settings.Notify.Enabled {
			continue
		}
		alert := p.alert(t, news)
		switch err := p.Notifier.Notify(ctx, p.settings.Notify, alert); {
		case errors.Is(err, ErrNoDesktop):
			p.unheard = append(p.unheard, alert)
		case err != nil:
			p.warnf("could not notify you about %s: %s", t.Label(), brief(err))
		}
	}
	return nil
}

func (o *operation) alert(t task.Task, news string) Alert {
	return Alert{Task: t.ID, Title: fmt.Sprintf("%s %s: %s", t.Label(), t.State, t.Title), Text: news, Env: o.taskEnv(t)}
}
