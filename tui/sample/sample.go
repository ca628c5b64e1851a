// Package sample is a made-up board that stands still, for the cockpit's picture, tests and benchmarks.
package sample

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"pablo/core/board"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/settings"
	"pablo/core/task"
)

// World answers the engine's views from its fields, under the default rules.
type World struct {
	// Rest is the snapshot but for its lanes and active runs.
	Rest    query.Snapshot
	Tasks   []task.Task
	AllRuns []task.Run
	// The others serve every task alike.
	History  []task.Transition
	Notes    []task.Note
	Issue    task.IssueText
	Written  task.Discussion
	Drafts   []task.DraftComment
	Patch    string
	Output   string
	Unsaved  []git.Change
	Revision uint64
}

func (w *World) card(t task.Task) board.Card {
	return board.NewCard(w.view(t))
}

func (w *World) view(t task.Task) lifecycle.TaskView {
	return lifecycle.View(t, settings.Defaults().Defaults.Rules, w.Rest.Now)
}

// Task finds one, to read or to change.
func (w *World) Task(id task.ID) *task.Task {
	if i := slices.IndexFunc(w.Tasks, func(t task.Task) bool { return t.ID == id }); i >= 0 {
		return &w.Tasks[i]
	}
	return &task.Task{}
}

// Version is Revision.
func (w *World) Version() (uint64, error) { return w.Revision, nil }

// Snapshot lays out the tasks.
func (w *World) Snapshot(context.Context, query.Filter) (query.Snapshot, error) {
	var cards []board.Card
	for _, t := range w.Tasks {
		if card := w.card(t); card.Listed() {
			cards = append(cards, card)
		}
	}
	snapshot := w.Rest
	snapshot.Board = board.New(cards, lifecycle.BuiltIn())
	snapshot.Board.Requests = w.Rest.Board.Requests
	snapshot.Active = slices.DeleteFunc(slices.Clone(w.AllRuns), func(run task.Run) bool { return !run.Status.Active() })
	return snapshot, nil
}

// Detail is a task with its runs.
func (w *World) Detail(ctx context.Context, id task.ID) (query.Detail, error) {
	runs, err := w.Runs(ctx, query.RunFilter{Task: id})
	return query.Detail{Card: w.card(*w.Task(id)), History: w.History, Notes: w.Notes, Runs: runs}, err
}

// Runs lists all runs, or one task's.
func (w *World) Runs(_ context.Context, filter query.RunFilter) (views []query.RunView, _ error) {
	for _, run := range w.AllRuns {
		if t := w.Task(run.Task); filter.Task == 0 || filter.Task == t.ID {
			views = append(views, query.RunView{Run: run, Project: t.Project, Label: t.Label(), TaskName: t.Name(false), Title: t.Title, Resume: "opencode --session " + string(run.Session)})
		}
	}
	return views, nil
}

// Log writes Output.
func (w *World) Log(_ context.Context, _ task.RunID, _ bool, to io.Writer) error {
	_, err := io.WriteString(to, w.Output)
	return err
}

// IssueText is Issue.
func (w *World) IssueText(context.Context, task.ID) (task.IssueText, error) { return w.Issue, nil }

// InboxText is Issue.
func (w *World) InboxText(context.Context, task.IssueRef) (task.IssueText, error) {
	return w.Issue, nil
}

// Discussion is Written.
func (w *World) Discussion(context.Context, task.ID) (task.Discussion, error) { return w.Written, nil }

// Threads are those of Written, with Drafts.
func (w *World) Threads(_ context.Context, id task.ID) ([]task.ThreadView, error) {
	return w.view(*w.Task(id)).Threads(w.Written, w.Drafts), nil
}

// PlanFix is for a project with one gate.
func (w *World) PlanFix(ctx context.Context, id task.ID) (query.FixPlan, error) {
	threads, err := w.Threads(ctx, id)
	runs := slices.DeleteFunc(slices.Clone(w.AllRuns), func(run task.Run) bool { return run.Task != id })
	return query.NewFixPlan(w.view(*w.Task(id)), runs, threads, []string{"make test"}), err
}

// Change is Patch, in the head of the task's pull request.
func (w *World) Change(_ context.Context, id task.ID, within query.Range, _ func(query.Change)) (query.Change, error) {
	change := query.Change{Range: query.WholeChange, Ranges: []query.Range{query.WholeChange}, Files: git.ParsePatch(w.Patch)}
	if pull := w.Task(id).PR; pull != nil {
		change.Range, change.Ranges = cmp.Or(within, change.Range), append(change.Ranges, query.NotPushed, query.SinceReview)
		change.Commit, change.Head, change.Anchors = pull.Head, pull.Head, []query.Anchor{{Commit: pull.Head}}
	}
	return change, nil
}

// FetchBase finds nothing new.
func (*World) FetchBase(context.Context, task.ID) (bool, error) { return false, nil }

// Crowded is the morning with its tasks repeated until there are so many.
func Crowded(count int) *World {
	w := Morning()
	for i := len(w.Tasks); i < count; i++ {
		t := w.Tasks[i%lastTask]
		t.ID, t.Since = task.ID(i+1), t.Since.Add(time.Duration(i)*time.Millisecond)
		w.Tasks = append(w.Tasks, t)
	}
	return w
}

// WorkSoFar finds none.
func (*World) WorkSoFar(context.Context, task.RunID) (string, error) { return "", nil }
