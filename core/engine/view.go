package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// Filter says which tasks a view holds.
type Filter struct {
	Project task.Project
	// All adds the closed tasks that are not flagged.
	All bool
}

// Snapshot is the store at one moment, with the rules applied. Making one asks no forge or tracker.
type Snapshot struct {
	Now   time.Time
	Board board.Board
	// Projects are those that are configured.
	Projects []task.Project
	// Agents are those that can be launched in each project.
	Agents map[task.Project][]task.Agent
	// Active are the runs that are queued or running.
	Active []task.Run
	// Inbox is as last fetched, less what has become a task since.
	Inbox task.Inbox

	Polled       time.Time
	PollInterval time.Duration
	// SuspendedPoller is the id of a process that was suspended in a poll, if there is one.
	SuspendedPoller int
	// Troubles are why some of the board may be out of date, each with its cure.
	Troubles []Trouble
	// Notices are standing conditions that concern no one task.
	Notices []string
	// Pause is set while queued agents are kept from starting.
	Pause      *task.Pause
	SpentToday task.USD
}

// Trouble is a source that is failing.
type Trouble struct {
	Text string
	// Answered is when it last did, if ever.
	Answered time.Time
}

// Version differs whenever a snapshot could. Asking is cheap.
func (e *Engine) Version() (uint64, error) { return e.ports.Store.Version() }

// Snapshot reads the board. With a *ConfigError it still returns one, under the last settings that were good.
func (e *Engine) Snapshot(ctx context.Context, filter Filter) (Snapshot, error) {
	o, configErr := e.look()
	if configErr == nil {
		if err := errors.Join(o.checkProject(filter.Project), o.reap(ctx)); err != nil {
			return Snapshot{}, err
		}
	}
	snapshot, err := read(o.Store, func(r Reader) (Snapshot, error) { return o.snapshot(r, filter) })
	if err != nil {
		return Snapshot{}, err
	}
	suspended := o.Locks.Suspended()
	snapshot.Notices = append(snapshot.Notices, suspensions(suspended)...)
	if i := slices.IndexFunc(suspended, Holder.isPolling); i >= 0 {
		snapshot.SuspendedPoller = suspended[i].PID
	}
	return snapshot, configErr
}

func (o *operation) snapshot(r Reader, filter Filter) (Snapshot, error) {
	list := Reader.Tasks
	if filter.All {
		list = allTasks
	}
	tasks, tasksErr := list(r)
	shared, sharedErr := r.Shared()
	active, activeErr := r.ActiveRuns()
	inbox, inboxErr := r.Inbox()
	if err := errors.Join(tasksErr, sharedErr, activeErr, inboxErr); err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{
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

func troubles(shared task.Shared) []Trouble {
	var found []Trouble
	for _, name := range slices.Sorted(maps.Keys(shared.Sources)) {
		source := shared.Sources[name]
		if source.Error != "" && !slices.ContainsFunc(found, func(t Trouble) bool { return t.Text == source.Error }) {
			found = append(found, Trouble{Text: source.Error, Answered: source.Answered})
		}
	}
	return found
}

// Detail is all that the store has on one task. Lists are oldest first.
type Detail struct {
	board.Card
	History []task.Transition
	Notes   []task.Note
	Runs    []RunView
}

// Detail reads one task. With a *ConfigError it still returns it, as Snapshot does.
func (e *Engine) Detail(ctx context.Context, id task.ID) (Detail, error) {
	o, configErr := e.look()
	if configErr == nil {
		if err := o.reap(ctx); err != nil {
			return Detail{}, err
		}
	}
	detail, err := read(o.Store, func(r Reader) (Detail, error) {
		t, err := findTask(r, id)
		if err != nil {
			return Detail{}, err
		}
		history, historyErr := r.History(id)
		notes, notesErr := r.Notes(id)
		runs, runsErr := r.RunsOf(id)
		tasks, tasksErr := r.Tasks()
		detail := Detail{Card: o.card(t, tasks), History: history, Notes: notes}
		for _, run := range runs {
			detail.Runs = append(detail.Runs, o.runView(t, run))
		}
		return detail, errors.Join(historyErr, notesErr, runsErr, tasksErr)
	})
	if err != nil {
		return Detail{}, err
	}
	return detail, configErr
}

// Table is the state table of the project that is named or that the user is in, else the top-level one.
func (e *Engine) Table(ctx context.Context, where Where) (lifecycle.Table, error) {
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
	card := board.NewCard(o.subject(t))
	card.Stack = board.StackOf(t, tasks)
	return card
}
