package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/poll"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
)

// SyncDue is the slow half of a poll: it finishes the landings that were cut short, and runs the syncs
// that are due. Call it after Poll. It has a lock of its own, so a remote that hangs holds up no poll.
// With nothing due it starts no process.
func (e *Engine) SyncDue(ctx context.Context, request poll.Request) (poll.Report, error) {
	o, err := e.act()
	if err != nil {
		return poll.Report{}, err
	}
	p := &poller{operation: o, request: request}
	if !request.DryRun {
		unlock, err := o.takeTurnAt(storage.SyncLock)
		if errors.Is(err, storage.ErrLocked) {
			return poll.Report{Busy: true}, nil
		}
		if err != nil {
			return poll.Report{}, err
		}
		defer unlock()
	}
	err = p.keepUp(ctx)
	return poll.Report{Events: o.events, Problems: p.problems, Warnings: o.warnings, Unheard: p.unheard}, err
}

func (p *poller) keepUp(ctx context.Context) error {
	tasks, shared, err := p.tasksAndShared()
	if err != nil {
		return err
	}
	var agenda rebase.Agenda
	branches := map[string]map[task.Branch]task.SHA{}
	for _, t := range tasks {
		if !t.Open() || p.request.Project != "" && t.Project != p.request.Project {
			continue
		}
		if !p.request.DryRun {
			t = p.tend(ctx, t, branches)
		}
		agenda.Consider(t, tasks, p.project(t).Sync, shared.Syncs[t.Project], p.now())
	}
	due := agenda.Projects()
	for _, name := range due {
		if p.request.DryRun {
			p.events = append(p.events, ledger.Event{Note: fmt.Sprintf("would sync %s", name)})
		} else if err := p.syncOnSchedule(ctx, name, agenda); err != nil {
			return err
		}
	}
	if p.request.DryRun || len(due) == 0 && len(p.events) == 0 {
		return nil
	}
	return p.announce(ctx)
}

// tend goes on with what a task's branch is in the middle of, and notices a commit that overtakes a conflict or a question.
func (p *poller) tend(ctx context.Context, t task.Task, branches map[string]map[task.Branch]task.SHA) task.Task {
	if rebase.WaitsToGoOn(p.view(t)) {
		// Whoever holds the lock is at it already.
		if unlock, err := p.Locks.TryLock(storage.TaskLock(t.ID)); err == nil {
			unlock()
			if err := p.goOn(ctx, t); err != nil {
				p.problem(fmt.Sprintf("task %d (%s): %s", t.ID, t.Branch, fault.Brief(err)))
			}
		}
		return t
	}
	known := rebase.KnownTips(p.view(t))
	if known == nil {
		return t
	}
	clone := p.clone(t)
	if _, asked := branches[clone]; !asked {
		branches[clone], _ = p.Git.Branches(ctx, clone) // a repository that is gone must not stop the poll
	}
	if tip := branches[clone][t.Branch]; tip == "" || slices.Contains(known, tip) {
		return t
	}
	changed, err := p.change(t.ID, func(s *lifecycle.Step) error {
		s.RecheckConflict()
		s.Withdraw(task.TopicSync)
		s.Withdraw(task.TopicPush)
		return nil
	})
	if err != nil {
		p.problem(fault.Brief(err))
		return t
	}
	return changed
}

// goOn takes up a landing or a sync that an answer or a crash has left ready. Giving a landing up is no failure.
func (o *operation) goOn(ctx context.Context, t task.Task) error {
	if workflow.Unfinished(o.view(t)) {
		_, err := o.locked(ctx, t.ID, func(t task.Task) (task.Task, error) { return t, o.resumeLanding(ctx, t) })
		return err
	}
	if !rebase.WaitsToGoOn(o.view(t)) {
		return nil
	}
	_, err := o.change(t.ID, func(s *lifecycle.Step) error { s.PutOff(task.TopicSync); return nil })
	if err != nil {
		return err
	}
	results, err := o.sync(ctx, func(other task.Task) bool { return other.ID == t.ID }, rebase.Scheduled(true))
	return errors.Join(err, rebase.Failures(results))
}

// resumeLanding is for a caller that holds the task's lock.
func (o *operation) resumeLanding(ctx context.Context, t task.Task) error {
	if t.Landing == nil {
		return nil
	}
	err := o.lander().Resume(ctx, t.ID)
	if _, blocked := errors.AsType[*workflow.Obstacle](err); blocked || errors.Is(err, workflow.ErrAsked) {
		return nil
	}
	return err
}

// syncOnSchedule takes all of a project's tasks, or those that are outdated. A remote
// that cannot be reached is a warning: the forge's news is whole without it.
func (p *poller) syncOnSchedule(ctx context.Context, name task.Project, agenda rebase.Agenda) error {
	project, _ := p.settings.Project(name)
	edit := func(change func(task.Source) task.Source) error {
		return p.changeShared(func(shared *task.Shared) {
			if shared.Syncs == nil {
				shared.Syncs = map[task.Project]task.Source{}
			}
			shared.Syncs[name] = change(shared.Syncs[name])
		})
	}
	if err := edit(func(last task.Source) task.Source { return project.Sync.Begun(last, p.now()) }); err != nil {
		return err
	}
	results, failure := p.sync(ctx, func(t task.Task) bool { return t.Project == name && agenda.Has(t) }, rebase.Scheduled(project.Sync.AutoApply))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := rebase.Failures(results); err != nil && project.Sync.AutoApply {
		p.problem(fault.Brief(err))
	} else if err = errors.Join(failure, err); err != nil {
		p.warnf("%s", fault.Brief(err))
	}
	return edit(func(last task.Source) task.Source { return agenda.Ended(name, last, failure, p.now()) })
}
