package poll

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/checkout"
	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// SyncDue is the slow half of a poll: it finishes the landings that were cut short, and runs the syncs
// that are due. It has a lock of its own, so a remote that hangs holds up no poll. With nothing due it starts no process.
func (p *Poller) SyncDue(ctx context.Context) error {
	return p.inTurn(storage.SyncLock, func() error { return p.syncDue(ctx) })
}

func (p *Poller) syncDue(ctx context.Context) error {
	tasks, shared, err := p.ledger.TasksAndShared()
	if err != nil {
		return err
	}
	var agenda rebase.Agenda
	local := p.checkouts.Comparer(nil)
	for _, t := range tasks {
		if !t.Open() || p.request.Project != "" && t.Project != p.request.Project {
			continue
		}
		if !p.request.DryRun {
			t = p.checkBranch(ctx, t, local)
		}
		agenda.Consider(t, tasks, p.ledger.Project(t).Sync, shared.Syncs[t.Project], p.ledger.Now())
	}
	due := agenda.Projects()
	for _, name := range due {
		if p.request.DryRun {
			p.ledger.Notef("would sync %s", name)
		} else if err := p.syncOnSchedule(ctx, name, agenda); err != nil {
			return err
		}
	}
	if p.request.DryRun || len(due) == 0 && !p.ledger.HasEvents() {
		return nil
	}
	return p.announce(ctx)
}

// checkBranch goes on with what a task's branch is in the middle of, and notices a commit that overtakes a conflict or a question.
func (p *Poller) checkBranch(ctx context.Context, t task.Task, local *checkout.Comparer) task.Task {
	if rebase.WaitsToGoOn(p.ledger.View(t)) {
		// Whoever holds the lock is at it already.
		if unlock, err := p.ledger.Locks.TryLock(storage.TaskLock(t.ID)); err == nil {
			unlock()
			if err := p.branches.Continue(ctx, t); err != nil {
				p.problem(fmt.Sprintf("%s (%s): %s", p.ledger.Spoken(t), t.Branch, fault.Brief(err)))
			}
		}
		return t
	}
	known := rebase.KnownTips(p.ledger.View(t))
	if known == nil {
		return t
	}
	if tip := local.Tip(ctx, t); tip == "" || slices.Contains(known, tip) {
		return t
	}
	changed, err := p.ledger.Apply(t.ID, func(s *lifecycle.Step) {
		s.RecheckConflict()
		s.Withdraw(task.TopicSync)
		s.Withdraw(task.TopicPush)
	})
	if err != nil {
		p.problem(fault.Brief(err))
		return t
	}
	return changed
}

// syncOnSchedule takes all of a project's tasks, or those that are outdated. A remote
// that cannot be reached is a warning: the forge's news is whole without it.
func (p *Poller) syncOnSchedule(ctx context.Context, name task.Project, agenda rebase.Agenda) error {
	project, _ := p.ledger.Settings.Project(name)
	edit := func(change func(task.Source) task.Source) error {
		return p.ledger.ChangeShared(func(shared *task.Shared) {
			if shared.Syncs == nil {
				shared.Syncs = map[task.Project]task.Source{}
			}
			shared.Syncs[name] = change(shared.Syncs[name])
		})
	}
	if err := edit(func(last task.Source) task.Source { return project.Sync.Begun(last, p.ledger.Now()) }); err != nil {
		return err
	}
	results, failure := p.branches.Sync(ctx, func(t task.Task) bool { return t.Project == name && agenda.Has(t) }, rebase.Scheduled(project.Sync.AutoApply))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := rebase.Failures(results); err != nil && project.Sync.AutoApply {
		p.problem(fault.Brief(err))
	} else if err := errors.Join(failure, err); err != nil {
		p.ledger.Warnf("%s", fault.Brief(err))
	}
	return edit(func(last task.Source) task.Source { return agenda.Ended(name, last, failure, p.ledger.Now()) })
}
