package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"pablo/core/agent"
	"pablo/core/command"
	"pablo/core/fault"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/runs"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
)

func (o *operation) runView(t task.Task, run task.Run) query.RunView {
	view := query.RunView{Run: run, Project: t.Project, Label: t.Label(), Title: t.Title}
	if harness, known := o.Harnesses[run.Harness]; known && run.Session != "" && !clearedAway(run) {
		view.Resume = o.Shell.Line(run.Dir, harness.Reopen(lastProfile(o.project(t), run), run.Dir, run.Session))
	}
	return view
}

// lastProfile is that of the agent whose session a run has, in the roster that it ran with.
func lastProfile(project settings.Project, run task.Run) agent.Profile {
	for _, phase := range slices.Backward(run.Phases) {
		if phase.Agent == "" {
			continue
		}
		roster := phase.Roster
		if run.Flow != nil && len(run.Flow.Rosters) == 1 {
			roster = run.Flow.Rosters[0]
		}
		if profiles, err := project.Workflows.Roster(roster, project.Agents); err == nil {
			return profiles[phase.Agent]
		}
		return project.Agents.Profiles[phase.Agent]
	}
	return project.Agents.Profiles[run.Name]
}

// clearedAway reports whether a run's folder has gone, and with it the way back into its session.
func clearedAway(run task.Run) bool { return len(run.Phases) > 0 && run.Status == task.RunDone }

// Runs lists runs, oldest first. With a *ConfigError it still returns them, as Snapshot does.
func (e *Engine) Runs(ctx context.Context, filter query.RunFilter) ([]query.RunView, error) {
	o, configErr := e.look()
	if configErr == nil {
		if err := errors.Join(o.checkProject(filter.Project), o.reap(ctx)); err != nil {
			return nil, err
		}
	}
	views, err := storage.Read(o.Store, func(r storage.Reader) (views []query.RunView, err error) {
		var listed []task.Run
		if filter.Task != 0 {
			listed, err = r.RunsOf(filter.Task)
		} else {
			listed, err = r.Runs(filter.Limit)
		}
		tasks := map[task.ID]task.Task{}
		for _, run := range listed {
			if _, have := tasks[run.Task]; !have {
				if tasks[run.Task], err = storage.FindTask(r, run.Task); err != nil {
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
		run, err := storage.Read(o.Store, func(r storage.Reader) (task.Run, error) { return storage.FindRun(r, id) })
		if err != nil {
			return err
		}
		if log == nil {
			log, err = o.RunFiles.OpenLog(id)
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
		if err := o.reap(ctx); err != nil {
			return err
		}
	}
}

// WatchRun shows a run whenever it changes, until it has ended or waits for a person. While it waits
// for CI, its project is polled. If ctx ends first, the run goes on and the error is ctx's.
func (e *Engine) WatchRun(ctx context.Context, id task.RunID, show func(query.RunView)) (query.RunView, error) {
	const glance = 50 * time.Millisecond
	var view query.RunView
	var seen uint64
	var polled time.Time
	for beat := 0; ; beat++ {
		o, _ := e.look() // the last good settings will do
		version, err := o.Store.Version()
		if err == nil && beat%10 == 0 {
			err = o.reap(ctx)
		}
		if err == nil && (version != seen || beat == 0) {
			seen = version
			view, err = storage.Read(o.Store, func(r storage.Reader) (query.RunView, error) {
				run, runErr := storage.FindRun(r, id)
				t, err := storage.FindTask(r, run.Task)
				return o.runView(t, run), cmp.Or(runErr, err)
			})
		}
		if err != nil {
			return view, err
		}
		show(view)
		if !view.Status.Active() || view.Hold.ForPerson() {
			return view, nil
		}
		if view.Status != task.RunHeld {
			polled = o.now()
		} else if o.now().Sub(polled) >= o.settings.PollInterval {
			_, _ = e.Poll(ctx, poll.Request{Project: view.Project}) // the board shows a source that fails, and the next poll may not
			polled = o.now()
		}
		select {
		case <-ctx.Done():
			return view, ctx.Err()
		case <-time.After(glance):
		}
	}
}

// Session reopens the task's latest session in its worktree. With none to reopen, it starts the harness there.
func (e *Engine) Session(ctx context.Context, id task.ID) (command.Session, error) {
	o, err := e.look()
	if err != nil {
		return command.Session{}, err
	}
	t, err := o.withWorktree(ctx, id)
	if err != nil {
		return command.Session{}, err
	}
	listed, err := storage.Read(o.Store, func(r storage.Reader) ([]task.Run, error) { return r.RunsOf(id) })
	if err != nil {
		return command.Session{}, err
	}
	agents := o.project(t).Agents
	profile, session, dir := agents.Default, task.Session(""), t.Worktree
	// A session cannot be taken to another folder.
	for _, run := range slices.Backward(listed) {
		if used, known := agents.Profiles[run.Name]; known && run.Session != "" && t.WorksIn(run.Dir) && run.Name != task.CommitWriter {
			profile, session, dir = used, run.Session, run.Dir
			profile.Harness = run.Harness
			break
		}
	}
	harness, known := o.Harnesses[profile.Harness]
	if !known {
		return command.Session{}, fmt.Errorf("there is no session, since %w; `pablo path %d` prints the worktree", errAgentsOff, id)
	}
	words := harness.Reopen(profile, dir, session)
	return command.Session{Dir: dir, Words: words, Line: o.Shell.Line(dir, words)}, nil
}
