package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pablo/core/command"
	"pablo/core/forge"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/poll"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// Sync compares branches with their base, and rebases them if asked. It never changes a task's state.
// What goes wrong for one task is in its result. The error is for the repositories that it could not sync.
func (e *Engine) Sync(ctx context.Context, request command.SyncRequest) (command.SyncOutcome, error) {
	o, err := e.act()
	if err == nil {
		err = errors.Join(o.checkProject(request.Project), o.reap(ctx))
	}
	if err != nil {
		return command.SyncOutcome{}, err
	}
	wanted := func(t task.Task) bool {
		return t.ID == request.Task || request.Task == 0 && rebase.Syncable(t) && (request.Project == "" || t.Project == request.Project)
	}
	if request.Task != 0 {
		t, err := o.task(request.Task)
		if err == nil {
			err = o.view(t).MustBeOpen()
		}
		if err != nil {
			return command.SyncOutcome{}, err
		}
	}
	if err := o.refreshPulls(ctx, wanted); err != nil {
		return command.SyncOutcome{}, err
	}
	results, err := o.sync(ctx, wanted, rebase.Syncer{
		Cause: lifecycle.Command("synced by hand"), Apply: request.Apply || request.Retry, Retry: request.Retry, Tell: request.Tell,
	})
	return command.SyncOutcome{Outcome: o.outcome(task.Task{}), Results: results}, err
}

// refreshPulls takes in the approvals, bases and merges that have come since the last poll. It moves no task.
func (o *operation) refreshPulls(ctx context.Context, wanted func(task.Task) bool) error {
	p := &poller{operation: o, request: poll.Request{Now: true}}
	tasks, shared, err := o.tasksAndShared()
	if err != nil {
		return err
	}
	o.followUser(ctx, tasks)
	groups := map[task.Host][]*sighting{}
	for _, t := range tasks {
		// The others of its project may be under it in a stack.
		if t.Open() && slices.ContainsFunc(tasks, func(other task.Task) bool { return other.Project == t.Project && wanted(other) }) {
			host := t.Remotes.Upstream.Repo.Host
			groups[host] = append(groups[host], &sighting{task: &t})
		}
	}
	fresh := map[task.ID]*sighting{}
	for host, group := range groups {
		name := task.ForgeSource(host)
		for _, source := range p.consult(ctx, name, shared.Sources[name], func(ctx context.Context) (missed, error) { return p.askForge(ctx, host, group, tasks) }) {
			if source.Error != "" {
				o.warnf("going by the last poll, since %s", source.Error)
			}
		}
		for _, seen := range group {
			if seen.pull != nil {
				fresh[seen.task.ID] = seen
			}
		}
	}
	return o.changeEach(slices.Sorted(maps.Keys(fresh)), func(s *lifecycle.Step) {
		if seen := fresh[s.Task.ID]; s.Task.Revision == seen.task.Revision {
			s.SeePull(*seen.pull)
		}
	})
}

// sync runs the syncer on the wanted tasks, one repository after the other.
func (o *operation) sync(ctx context.Context, wanted func(task.Task) bool, syncer rebase.Syncer) (results []rebase.Result, _ error) {
	tasks, err := storage.Read(o.Store, storage.Reader.Tasks)
	if err != nil {
		return nil, err
	}
	type place struct {
		project task.Project
		clone   string
	}
	var places []place
	groups := map[place][]task.Task{}
	for _, t := range tasks {
		if wanted(t) {
			t = o.located(t)
			at := place{t.Project, t.Clone}
			groups[at] = append(groups[at], t)
			if len(groups[at]) == 1 {
				places = append(places, at)
			}
		}
	}
	if forge, can := o.Forge.(forge.Retargeter); can {
		syncer.Retarget = forge.Retarget
	}
	var failures []error
	for _, at := range places {
		syncer.Host, syncer.Git, syncer.Settings = syncHost{host{o}, tasks}, o.Git, o.project(groups[at][0]).Sync
		done, err := syncer.Sync(ctx, groups[at])
		results = append(results, done...)
		if err != nil {
			failures = append(failures, fmt.Errorf("could not sync %s: %w", at.project, err))
		}
	}
	return results, errors.Join(failures...)
}

// UndoSync takes a task's branch back to where it was before its last rebase, here and on the remote.
func (e *Engine) UndoSync(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return e.command(id, func(o *operation, _ task.Task) (task.Task, error) {
		return o.locked(ctx, id, func(t task.Task) (task.Task, error) {
			if err := o.view(t).MustBeOpen(); err != nil {
				return t, err
			}
			if _, err := o.followRename(ctx, t); err != nil {
				return t, err
			}
			if err := rebase.Undo(ctx, o.lander(), id); err != nil {
				return t, err
			}
			return o.task(id)
		})
	})
}

// changeEach records a step for each task, all in one transaction.
func (o *operation) changeEach(ids []task.ID, edit func(*lifecycle.Step)) error {
	if len(ids) == 0 {
		return nil
	}
	var steps []*lifecycle.Step
	err := o.Store.Update(func(w storage.Writer) error {
		for _, id := range ids {
			t, err := storage.FindTask(w, id)
			if err != nil {
				return err
			}
			s := o.step(t)
			edit(s)
			if err := record(w, s); err != nil {
				return err
			}
			steps = append(steps, s)
		}
		return nil
	})
	for _, s := range steps {
		if err == nil {
			o.report(s)
		}
	}
	return err
}
