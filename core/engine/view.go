package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/query"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// Version differs whenever a snapshot could. Asking is cheap.
func (e *Engine) Version() (uint64, error) { return e.ports.Store.Version() }

// Snapshot reads the board. With a *ConfigError it still returns one, under the last settings that were good.
func (e *Engine) Snapshot(ctx context.Context, filter query.Filter) (query.Snapshot, error) {
	o, configErr := e.look()
	if configErr == nil {
		if err := errors.Join(o.checkProject(filter.Project), o.reap(ctx)); err != nil {
			return query.Snapshot{}, err
		}
	}
	snapshot, err := storage.Read(o.Store, func(r storage.Reader) (query.Snapshot, error) { return o.snapshot(r, filter) })
	if err != nil {
		return query.Snapshot{}, err
	}
	suspended := o.Locks.Suspended()
	snapshot.Notices = append(snapshot.Notices, suspensions(suspended)...)
	if i := slices.IndexFunc(suspended, storage.Holder.IsPolling); i >= 0 {
		snapshot.SuspendedPoller = suspended[i].PID
	}
	return snapshot, configErr
}

func (o *operation) snapshot(r storage.Reader, filter query.Filter) (query.Snapshot, error) {
	list := storage.Reader.Tasks
	if filter.All {
		list = storage.AllTasks
	}
	tasks, tasksErr := list(r)
	shared, sharedErr := r.Shared()
	active, activeErr := r.ActiveRuns()
	inbox, inboxErr := r.Inbox()
	if err := errors.Join(tasksErr, sharedErr, activeErr, inboxErr); err != nil {
		return query.Snapshot{}, err
	}
	snapshot := query.Snapshot{
		Now: o.now(), Active: active, Inbox: unclaimed(inbox, tasks, filter.Project), Agents: map[task.Project][]task.Agent{},
		Polled: shared.Polled, PollInterval: o.settings.PollInterval, Troubles: troubles(shared), SpentToday: shared.Spend.On(o.now()),
	}
	for _, name := range slices.Sorted(maps.Keys(shared.Syncs)) {
		project, _ := o.settings.Project(name)
		if failure := shared.Syncs[name].Error; failure != "" && project.Sync.Every > 0 && slices.ContainsFunc(tasks, func(t task.Task) bool { return t.Project == name && rebase.Syncable(t) }) {
			snapshot.Notices = append(snapshot.Notices, failure)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(shared.Notices)) {
		snapshot.Notices = append(snapshot.Notices, shared.Notices[key])
	}
	if runs.Paused(shared, snapshot.Now) {
		snapshot.Pause = shared.Pause
	}
	tables := []lifecycle.Table{o.settings.Defaults.Rules.Table}
	for _, project := range o.settings.Projects {
		if filter.Project == "" || project.Name == filter.Project {
			snapshot.Projects, tables = append(snapshot.Projects, project.Name), append(tables, project.Rules.Table)
			snapshot.Agents[project.Name] = agentNames(project)
		}
	}
	cards := make([]board.Card, 0, len(tasks))
	for _, t := range tasks {
		if card := o.card(t, tasks); (filter.All || card.Listed()) && (filter.Project == "" || t.Project == filter.Project) {
			cards = append(cards, card)
		}
	}
	snapshot.Board = board.New(cards, tables...)
	return snapshot, nil
}

func troubles(shared task.Shared) []query.Trouble {
	var found []query.Trouble
	for _, name := range slices.Sorted(maps.Keys(shared.Sources)) {
		source := shared.Sources[name]
		if source.Error != "" && !slices.ContainsFunc(found, func(t query.Trouble) bool { return t.Text == source.Error }) {
			found = append(found, query.Trouble{Text: source.Error, Answered: source.Answered})
		}
	}
	return found
}

// Detail reads one task. With a *ConfigError it still returns it, as Snapshot does.
func (e *Engine) Detail(ctx context.Context, id task.ID) (query.Detail, error) {
	o, configErr := e.look()
	if configErr == nil {
		if err := o.reap(ctx); err != nil {
			return query.Detail{}, err
		}
	}
	detail, err := storage.Read(o.Store, func(r storage.Reader) (query.Detail, error) {
		t, err := storage.FindTask(r, id)
		if err != nil {
			return query.Detail{}, err
		}
		history, historyErr := r.History(id)
		notes, notesErr := r.Notes(id)
		runs, runsErr := r.RunsOf(id)
		tasks, tasksErr := r.Tasks()
		detail := query.Detail{Card: o.card(t, tasks), History: history, Notes: notes}
		for _, run := range runs {
			detail.Runs = append(detail.Runs, o.runView(t, run))
		}
		return detail, errors.Join(historyErr, notesErr, runsErr, tasksErr)
	})
	if err != nil {
		return query.Detail{}, err
	}
	return detail, configErr
}

// Table is the state table of the project that is named or that the user is in, else the top-level one.
func (e *Engine) Table(ctx context.Context, where lookup.Where) (lifecycle.Table, error) {
	o, err := e.look()
	if err != nil {
		return nil, err
	}
	n, err := o.neighbourhood(ctx, where, false)
	project, _ := o.settings.Project(cmp.Or(where.Project, n.here))
	return project.Rules.Table, err
}

// card is a task's card, with its place in a stack among the tasks given.
func (o *operation) card(t task.Task, tasks []task.Task) board.Card {
	card := board.NewCard(o.view(t))
	card.Stack = board.StackOf(t, tasks)
	return card
}
