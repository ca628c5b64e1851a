package query

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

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
	snapshot, err := current(q, func(r storage.Reader) (Snapshot, error) { return q.snapshot(r, filter) })
	if err != nil {
		return Snapshot{}, err
	}
	suspended := q.ledger.Locks.Suspended()
	snapshot.Notices = append(snapshot.Notices, suspensions(suspended)...)
	if i := slices.IndexFunc(suspended, storage.Holder.IsPolling); i >= 0 {
		snapshot.SuspendedPoller = suspended[i].PID
	}
	return snapshot, nil
}

func (q *Queries) snapshot(r storage.Reader, filter Filter) (Snapshot, error) {
	list := storage.Reader.Tasks
	if filter.All {
		list = storage.AllTasks
	}
	tasks, tasksErr := list(r)
	shared, sharedErr := r.Shared()
	active, activeErr := r.ActiveRuns()
	inbox, inboxErr := r.Inbox()
	if err := errors.Join(tasksErr, sharedErr, activeErr, inboxErr); err != nil {
		return Snapshot{}, err
	}
	shared, active = narrowed(filter.Project, tasks, shared, active)
	snapshot := Snapshot{
		Now: q.ledger.Now(), Active: active, Inbox: lookup.Unclaimed(inbox, tasks, filter.Project), Agents: map[task.Project][]task.Agent{},
		Several: q.ledger.Several(), Polled: shared.Polled, PollInterval: q.ledger.Settings.PollInterval, Troubles: troubles(shared), SpentToday: shared.Spend.On(q.ledger.Now()).Cost,
		AwaySince: shared.AwaySince(q.ledger.Now()),
	}
	for _, name := range slices.Sorted(maps.Keys(shared.Syncs)) {
		project, _ := q.ledger.Settings.Project(name)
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
	tables := []lifecycle.Table{q.ledger.Settings.Defaults.Rules.Table}
	hasQA := false
	for _, project := range q.ledger.Settings.Projects {
		if filter.Project == "" || project.Name == filter.Project {
			snapshot.Projects, tables = append(snapshot.Projects, project.Name), append(tables, project.Rules.Table)
			snapshot.Agents[project.Name] = project.AgentNames()
			hasQA = hasQA || project.Rules.QA.Configured
		}
	}
	cardOf := q.cardsAmong(tasks)
	cards := make([]board.Card, 0, len(tasks))
	for _, t := range tasks {
		if card := cardOf(t); (filter.All || card.Listed()) && (filter.Project == "" || t.Project == filter.Project) {
			cards = append(cards, card)
		}
	}
	if slices.ContainsFunc(cards, func(card board.Card) bool { return card.IsReview() }) {
		tables = append(tables, lifecycle.ReviewerTable())
	}
	snapshot.Board = board.New(cards, tables...)
	snapshot.Board.HasQA, snapshot.Board.Unjudged = hasQA || q.ledger.Settings.Unknown, q.ledger.Settings.Unknown
	snapshot.Board.Awaited = lookup.Awaited(shared.Reviews, tasks, filter.Project)
	snapshot.Board.Requests = lookup.WithoutTask(snapshot.Board.Awaited, tasks)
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
		tasks, tasksErr := r.Tasks()
		detail := Detail{Card: q.cardsAmong(tasks)(t), History: history, Notes: notes, HasWorktree: q.checkouts.HasWorktree(t)}
		for _, run := range runs {
			detail.Runs = append(detail.Runs, q.runView(t, run))
		}
		return detail, errors.Join(historyErr, notesErr, runsErr, tasksErr)
	})
}

// Table is the state table of the project that is named or that the user is in, else the top-level one.
func (q *Queries) Table(ctx context.Context, where lookup.Where) (lifecycle.Table, error) {
	n, err := q.finder.Projects(ctx, where)
	project, _ := q.ledger.Settings.Project(cmp.Or(where.Project, n.Here))
	return project.Rules.Table, err
}

// cardsAmong makes cards, each with its name and its place in a stack among the tasks given.
func (q *Queries) cardsAmong(tasks []task.Task) func(task.Task) board.Card {
	open, names := q.ledger.Sessions(), board.NewNames(tasks, q.ledger.Several())
	newCard := board.NewCard
	if q.ledger.Settings.Unknown {
		newCard = board.UnjudgedCard
	}
	return func(t task.Task) board.Card {
		card := newCard(q.ledger.View(t).With(open))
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
