package query

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"pablo/core/agent"
	"pablo/core/fault"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
)

// RunView is a run with what a list shows beside it.
type RunView struct {
	task.Run
	Project      task.Project
	Label, Title string
	// TaskName is what views call its task.
	TaskName string
	// Resume is the line that reopens its session, if it has one whose folder is still there.
	Resume string
	// Diff is a writer's work so far, for a screen that has asked for it.
	Diff string
}

// Resume is the line that reopens the session of the agent that the user last dealt with, if any can be.
func (d Detail) Resume() string {
	var open []task.Run
	lines := map[task.RunID]string{}
	for _, view := range d.Runs {
		if view.Resume != "" {
			open, lines[view.ID] = append(open, view.Run), view.Resume
		}
	}
	return lines[runs.LastDealtWith(open).ID]
}

// RunFilter says which runs to list.
type RunFilter struct {
	Project task.Project
	Task    task.ID
	// Limit keeps only so many of the newest, where no task is named. Zero keeps all.
	Limit int
}

func (q *Queries) runView(t task.Task, run task.Run) RunView {
	view := RunView{Run: run, Project: t.Project, Label: t.Label(), TaskName: t.Name(q.ledger.Several()), Title: t.Title}
	name, session := run.Speaker()
	if in := t.FolderFor(run); session != "" && !t.Untrusted && q.checkouts.IsCheckout(in) {
		profile, _ := q.ledger.Project(t).ProfileIn(run, name)
		run.Session, run.Harness = session, run.HarnessOf(name)
		view.Resume = q.resumeLine(run, profile, in)
	}
	return view
}

// Runs lists runs, oldest first.
func (q *Queries) Runs(filter RunFilter) ([]RunView, error) {
	return current(q, func(r storage.Reader) (views []RunView, err error) {
		var listed []task.Run
		switch {
		case filter.Task != 0:
			listed, err = r.RunsOf(filter.Task)
		case filter.Project != "": // the store's limit would count the other projects' too
			listed, err = r.Runs(0)
		default:
			listed, err = r.Runs(filter.Limit)
		}
		tasks := map[task.ID]task.Task{}
		for _, run := range slices.Backward(listed) {
			if filter.Task == 0 && filter.Limit > 0 && len(views) == filter.Limit {
				break
			}
			if _, have := tasks[run.Task]; !have {
				tasks[run.Task], err = storage.FindTask(r, run.Task)
				if err != nil {
					return nil, err
				}
			}
			if t := tasks[run.Task]; filter.Project == "" || t.Project == filter.Project {
				views = append(views, q.runView(t, run))
			}
		}
		slices.Reverse(views)
		return views, err
	})
}

// Run reads one run.
func (q *Queries) Run(id task.RunID) (RunView, error) {
	return current(q, func(r storage.Reader) (RunView, error) {
		run, err := storage.FindRun(r, id)
		if err != nil {
			return RunView{}, err
		}
		t, err := storage.FindTask(r, run.Task)
		return q.runView(t, run), err
	})
}

// Log copies a run's log. With follow it goes on until the run has ended.
func (q *Queries) Log(ctx context.Context, id task.RunID, follow bool, to io.Writer) error {
	var log io.ReadCloser
	for {
		// The status is read first, so that nothing written before the end is missed.
		run, err := current(q, func(r storage.Reader) (task.Run, error) { return storage.FindRun(r, id) })
		if err != nil {
			return err
		}
		if log == nil {
			log, err = q.logs.OpenLog(id)
			if err == nil {
				defer log.Close()
			}
		}
		if log != nil {
			_, err = io.Copy(to, log)
		}
		last := !follow || !run.Status.Active()
		switch {
		case errors.Is(err, fault.ErrNotFound) && last:
			return runs.NoLog(run)
		case err != nil && !errors.Is(err, fault.ErrNotFound), last:
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(agent.Heartbeat):
		}
	}
}

// WorkSoFar is what a run that has yet to end has changed in its scratch worktree, cleaned and masked. Of any other run it is empty.
func (q *Queries) WorkSoFar(ctx context.Context, id task.RunID) (string, error) {
	run, err := q.ledger.Run(id)
	if err != nil || !run.Status.Active() {
		return "", err
	}
	t, err := q.ledger.Task(run.Task)
	if err != nil {
		return "", err
	}
	return q.patch(t, longestDiff, io.Discard, func(w io.Writer) error { return q.checkouts.WriteWork(ctx, t, run, w) })
}
