package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"pablo/core/task"
)

// RunView is a run with what a list shows beside it.
type RunView struct {
	task.Run
	Project      task.Project
	Label, Title string
	// Resume is the line that reopens its session, if it has one.
	Resume string
}

// Duration is how long the run has been going, or went.
func (v RunView) Duration(now time.Time) time.Duration {
	switch {
	case v.Started.IsZero():
		return 0
	case v.Ended.IsZero():
		return now.Sub(v.Started)
	default:
		return v.Ended.Sub(v.Started)
	}
}

func (o *operation) runView(t task.Task, run task.Run) RunView {
	view := RunView{Run: run, Project: t.Project, Label: t.Label(), Title: t.Title}
	if harness, known := o.Harnesses[run.Harness]; known && run.Session != "" && !clearedAway(run) {
		view.Resume = o.Shell.Line(run.Dir, harness.Reopen(lastProfile(o.project(t), run), run.Dir, run.Session))
	}
	return view
}

// RunFilter says which runs to list.
type RunFilter struct {
	Project task.Project
	Task    task.ID
	// Limit keeps only so many of the newest, where no task is named. Zero keeps all.
	Limit int
}

// Runs lists runs, oldest first. With a *ConfigError it still returns them, as Snapshot does.
func (e *Engine) Runs(ctx context.Context, filter RunFilter) ([]RunView, error) {
	o, configErr := e.look()
	if configErr == nil {
		if err := errors.Join(o.checkProject(filter.Project), o.reap(ctx)); err != nil {
			return nil, err
		}
	}
	views, err := read(o.Store, func(r Reader) (views []RunView, err error) {
		var runs []task.Run
		if filter.Task != 0 {
			runs, err = r.RunsOf(filter.Task)
		} else {
			runs, err = r.Runs(filter.Limit)
		}
		tasks := map[task.ID]task.Task{}
		for _, run := range runs {
			if _, have := tasks[run.Task]; !have {
				if tasks[run.Task], err = findTask(r, run.Task); err != nil {
					return nil, err
				}
			}
			if t := tasks[run.Task]; filter.Project == "" || t.Project == filter.Project {
				views = append(views, o.runView(t, run))
			}
		}
		return views, err
	})
	if err != nil {
		return nil, err
	}
	return views, configErr
}

// Log copies a run's log. With follow it goes on until the run has ended.
func (e *Engine) Log(ctx context.Context, id task.RunID, follow bool, to io.Writer) error {
	o, err := e.look()
	if err != nil {
		return err
	}
	var log io.ReadCloser
	for {
		// The status is read first, so that nothing written before the end is missed.
		run, err := read(o.Store, func(r Reader) (task.Run, error) { return findRun(r, id) })
		if err != nil {
			return err
		}
		if log == nil {
			if log, err = o.RunFiles.OpenLog(id); err == nil {
				defer log.Close()
			}
		}
		if log != nil {
			_, err = io.Copy(to, log)
		}
		last := !follow || !run.Status.Active()
		switch {
		case errors.Is(err, ErrNotFound) && last:
			return noLog(run)
		case err != nil && !errors.Is(err, ErrNotFound), last:
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(heartbeat):
		}
		if err := o.reap(ctx); err != nil {
			return err
		}
	}
}

func noLog(run task.Run) error {
	switch {
	case run.Status.Active():
		return fmt.Errorf("run %d is %s and has no log yet; `pablo logs %d -f` waits for one", run.ID, run.Status, run.ID)
	case run.Started.IsZero():
		return fmt.Errorf("run %d never started, so it has no log: %s", run.ID, run.Error)
	default:
		return fmt.Errorf("the log of run %d has been pruned; `pablo show %d` still has its report", run.ID, run.Task)
	}
}

// SessionCommand is how a person goes on from where an agent left off.
type SessionCommand struct {
	Dir   string
	Words []string
	// Line is the two together, for any shell.
	Line string
}

// Session reopens the task's latest session in its worktree. With none to reopen, it starts the harness there.
func (e *Engine) Session(ctx context.Context, id task.ID) (SessionCommand, error) {
	o, err := e.look()
	if err != nil {
		return SessionCommand{}, err
	}
	t, err := o.withWorktree(ctx, id)
	if err != nil {
		return SessionCommand{}, err
	}
	runs, err := read(o.Store, func(r Reader) ([]task.Run, error) { return r.RunsOf(id) })
	if err != nil {
		return SessionCommand{}, err
	}
	agents := o.project(t).Agents
	profile, session, dir := agents.Default, task.Session(""), t.Worktree
	// A session cannot be taken to another folder.
	for _, run := range slices.Backward(runs) {
		if used, known := agents.Profiles[run.Name]; known && run.Session != "" && t.WorksIn(run.Dir) && run.Name != task.CommitWriter {
			profile, session, dir = used, run.Session, run.Dir
			profile.Harness = run.Harness
			break
		}
	}
	harness, known := o.Harnesses[profile.Harness]
	if !known {
		return SessionCommand{}, fmt.Errorf("there is no session, since %w; `pablo path %d` prints the worktree", errAgentsOff, id)
	}
	words := harness.Reopen(profile, dir, session)
	return SessionCommand{Dir: dir, Words: words, Line: o.Shell.Line(dir, words)}, nil
}
