package query

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// Snapshot reads the board.
func (q *Queries) Snapshot(filter Filter) (Snapshot, error) {
	return current(q, func(r storage.Reader) (Snapshot, error) { return q.snapshot(r, filter) })
}

func (q *Queries) snapshot(r storage.Reader, filter Filter) (Snapshot, error) {
	list := storage.Reader.PeekTasks
	if filter.All {
		list = storage.AllTasks
	}
	tasks, tasksErr := list(r)
	shared, sharedErr := r.Shared()
	inbox, inboxErr := r.Inbox()
	active, activeErr := r.ActiveRuns()
	if err := errors.Join(tasksErr, sharedErr, activeErr, inboxErr); err != nil {
		return Snapshot{}, err
	}
	shared, active = shareOf(filter.Project, tasks).narrow(shared, active)
	conditions := q.conditions(shared, active, q.syncFailures(tasks, shared))
	snapshot := Snapshot{
		Conditions: conditions, Board: q.board(tasks, shared, filter, conditions.Now), Inbox: lookup.Unclaimed(inbox, tasks, filter.Project),
		Agents: map[task.Project][]task.Agent{}, AwaySince: shared.AwaySince(conditions.Now), Several: q.ledger.Several(),
	}
	for _, project := range q.ledger.Settings.Projects {
		if filter.has(project.Name) {
			snapshot.Projects, snapshot.Agents[project.Name] = append(snapshot.Projects, project.Name), project.AgentNames()
		}
	}
	return snapshot, nil
}

func (f Filter) has(project task.Project) bool { return f.Project == "" || project == f.Project }

func (q *Queries) board(tasks []task.Task, shared task.Shared, filter Filter, now time.Time) board.Board {
	tables := []lifecycle.Table{q.ledger.Settings.Defaults.Rules.Table}
	hasQA := false
	for _, project := range q.ledger.Settings.Projects {
		if filter.has(project.Name) {
			tables, hasQA = append(tables, project.Rules.Table), hasQA || !project.Rules.Naming().SaysApproved
		}
	}
	cardOf := q.cardsAmong(tasks, now)
	cards := make([]board.Card, 0, len(tasks))
	for _, t := range tasks {
		if !filter.has(t.Project) {
			continue
		}
		if card := cardOf(t); filter.All || card.Listed() {
			cards = append(cards, card)
		}
	}
	if slices.ContainsFunc(cards, func(card board.Card) bool { return card.IsReview() }) {
		tables = append(tables, lifecycle.ReviewerTable())
	}
	b := board.New(cards, tables...)
	b.HasQA, b.Unjudged = hasQA || q.ledger.Settings.Unknown, q.ledger.Settings.Unknown
	b.Awaited = lookup.Awaited(shared.Reviews, tasks, filter.Project)
	b.Requests = lookup.WithoutTask(b.Awaited, tasks)
	return b
}

func (q *Queries) conditions(shared task.Shared, active []task.Run, syncFailures []string) Conditions {
	now, suspended := q.ledger.Now(), q.ledger.Locks.Suspended()
	c := Conditions{
		Now: now, Active: active, Polled: shared.Polled, PollInterval: q.ledger.Settings.PollInterval,
		Troubles: troubles(shared), Notices: syncFailures, SpentToday: shared.Spend.On(now).Cost,
	}
	for _, key := range slices.Sorted(maps.Keys(shared.Notices)) {
		c.Notices = append(c.Notices, shared.Notices[key])
	}
	c.Notices = append(c.Notices, suspensions(suspended)...)
	if i := slices.IndexFunc(suspended, storage.Holder.IsPolling); i >= 0 {
		c.SuspendedPoller = suspended[i].PID
	}
	if runs.Paused(shared, now) {
		c.Pause = shared.Pause
	}
	return c
}

// syncFailures are those of the projects whose scheduled sync still has work.
func (q *Queries) syncFailures(tasks []task.Task, shared task.Shared) (failures []string) {
	for _, name := range slices.Sorted(maps.Keys(shared.Syncs)) {
		project, _ := q.ledger.Settings.Project(name)
		hasWork := func(t task.Task) bool { return t.Project == name && rebase.Syncable(t) }
		if failure := shared.Syncs[name].Error; failure != "" && project.Sync.Every > 0 && slices.ContainsFunc(tasks, hasWork) {
			failures = append(failures, failure)
		}
	}
	return failures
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

// Detail reads one task.
func (q *Queries) Detail(id task.ID) (Detail, error) {
	return current(q, func(r storage.Reader) (Detail, error) {
		t, err := storage.FindTask(r, id)
		if err != nil {
			return Detail{}, err
		}
		history, historyErr := r.History(id)
		notes, notesErr := r.Notes(id)
		runs, runsErr := r.RunsOf(id)
		tasks, tasksErr := r.PeekTasks()
		detail := Detail{Card: q.cardsAmong(tasks, q.ledger.Now())(t), History: history, Notes: notes, HasWorktree: q.checkouts.HasWorktree(t)}
		for _, run := range runs {
			detail.Runs = append(detail.Runs, q.runView(t, run))
		}
		return detail, errors.Join(historyErr, notesErr, runsErr, tasksErr)
	})
}

// Table is the state table of the project that is named or that the user is in, else the top-level one.
func (q *Queries) Table(ctx context.Context, where lookup.Where) (lifecycle.Table, error) {
	projects, err := q.finder.Projects(ctx, where)
	project, _ := q.ledger.Settings.Project(cmp.Or(where.Project, projects.Here))
	return project.Rules.Table, err
}

// cardsAmong makes cards, each with its name and its place in a stack among the tasks given.
func (q *Queries) cardsAmong(tasks []task.Task, now time.Time) func(task.Task) board.Card {
	open, names := q.ledger.Sessions(), board.NewNames(tasks, q.ledger.Several())
	newCard := board.NewCard
	if q.ledger.Settings.Unknown {
		newCard = board.UnjudgedCard
	}
	return func(t task.Task) board.Card {
		card := newCard(lifecycle.View(t, q.ledger.Project(t).Rules, now).With(open))
		card.Name, card.Stack = names.Of(t), board.StackOf(t, tasks, names)
		return card
	}
}

// suspensions says which processes are suspended in the middle of what.
func suspensions(holders []storage.Holder) []string {
	var lines []string
	for _, holder := range holders {
		if line := holder.String(); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
