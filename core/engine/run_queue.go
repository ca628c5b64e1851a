package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"pablo/core/agent"
	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
)

// stopGrace is how long a supervisor may take to end its agent and say so.
const stopGrace = 10 * time.Second

// startable is a queued run whose turn has come.
type startable struct {
	task.Run
	launcher agent.Launcher
}

func (o *operation) startableRuns(r storage.Reader) (ready []startable, _ error) {
	active, activeErr := r.ActiveRuns()
	shared, err := r.Shared()
	if err := errors.Join(activeErr, err); err != nil {
		return nil, err
	}
	tasks := map[task.ID]task.Task{}
	for _, run := range active {
		if run.Status == task.RunQueued {
			if tasks[run.Task], err = r.Task(run.Task); err != nil {
				return nil, err
			}
		}
	}
	slots := func(run task.Run) int {
		if runs.Paused(shared, o.now()) {
			return 0
		}
		return o.project(tasks[run.Task]).Agents.MaxParallel
	}
	for _, run := range runs.Startable(active, slots) {
		t, launcher := tasks[run.Task], agent.Headless
		if run.Name != task.Setup {
			// The folder is for a launcher that shows runs by that.
			run.Dir, launcher = t.Worktree, o.launcherFor(o.project(t).Agents, run.Name)
		}
		ready = append(ready, startable{run, launcher})
	}
	return ready, nil
}

// dispatch starts a supervisor for each run whose turn has come. Two for one run do no harm: only one can claim it.
func (o *operation) dispatch(ctx context.Context) error {
	if err := o.withdrawOvertaken(); err != nil {
		return err
	}
	ready, err := storage.Read(o.Store, o.startableRuns)
	for _, run := range ready {
		err = errors.Join(err, o.startSupervisor(ctx, run))
	}
	return err
}

func (o *operation) startSupervisor(ctx context.Context, run startable) error {
	if launcher, known := o.Launchers[run.launcher]; known && run.launcher != agent.Headless {
		refusal := launcher.Launch(ctx, run.Run)
		if refusal == nil {
			return nil
		}
		if err := o.fellBack(run.Run, run.launcher, refusal); err != nil {
			return err
		}
	}
	failure := o.Launchers[agent.Headless].Launch(ctx, run.Run)
	if failure == nil {
		return nil
	}
	_, err := o.moveRun(run.Run, func(run *task.Run, now time.Time) {
		if run.Status == task.RunQueued {
			runs.Conclude(run, task.RunFailed, "its supervisor could not be started: "+fault.Brief(failure), now)
		}
	})
	return err
}

// changeRun edits a run, and keeps its task's picture of it in step.
func (o *operation) changeRun(run task.Run, edit func(storage.Writer, *task.Run) error) (task.Run, error) {
	_, err := o.changeWith(run.Task, func(w storage.Writer, s *lifecycle.Step) (err error) {
		if run, err = storage.FindRun(w, run.ID); err != nil {
			return err
		}
		before := run.RunSummary
		if err := edit(w, &run); err != nil {
			return err
		}
		if run.RunSummary != before {
			s.SeeRun(run.RunSummary)
		}
		return w.PutRun(run)
	})
	return run, err
}

// moveRun applies one of the steps in a run's life to the run as it is now.
func (o *operation) moveRun(run task.Run, step func(*task.Run, time.Time)) (task.Run, error) {
	return o.changeRun(run, func(_ storage.Writer, run *task.Run) error { step(run, o.now()); return nil })
}

// endRun ends all that a run has started, and then its record, on its supervisor's behalf.
func (o *operation) endRun(run task.Run, end func(*task.Run, time.Time)) error {
	killErr := o.killAll(run)
	_, err := o.moveRun(run, end)
	return errors.Join(killErr, err)
}

func (o *operation) conclude(run *task.Run, status task.RunStatus, why string) {
	runs.Conclude(run, status, why, o.now())
}

// reap finds the runs whose supervisor has died. They are not repeated, and what they left running is ended.
func (o *operation) reap(ctx context.Context) error {
	if o.CalledBy != "" {
		return nil
	}
	active, err := storage.Read(o.Store, storage.Reader.ActiveRuns)
	reaped := false
	for _, run := range active {
		if run.Status != task.RunRunning {
			continue
		}
		unlock, lockErr := o.Locks.TryLock(storage.RunLock(run.ID))
		if lockErr != nil {
			continue
		}
		// It may have ended properly since the list was read, and a finished setup's servers must stay.
		if run, readErr := storage.Read(o.Store, func(r storage.Reader) (task.Run, error) { return r.Run(run.ID) }); readErr == nil && run.Status == task.RunRunning {
			err, reaped = errors.Join(err, o.endRun(run, runs.Orphan)), true
		}
		unlock()
	}
	if reaped {
		err = errors.Join(err, o.dispatch(ctx))
	}
	return err
}

// StopRun ends a run with its whole process tree, and waits for that.
func (e *Engine) StopRun(ctx context.Context, id task.RunID) (task.Run, error) {
	o, err := e.act()
	if err != nil {
		return task.Run{}, err
	}
	get := func(r storage.Reader) (task.Run, error) { return storage.FindRun(r, id) }
	run, err := storage.Read(o.Store, get)
	if err != nil || !run.Status.Active() {
		return run, err
	}
	if err := errors.Join(o.stop(ctx, run), o.dispatch(ctx)); err != nil {
		return run, err
	}
	return storage.Read(o.Store, get)
}

func (o *operation) stop(ctx context.Context, run task.Run) error {
	run, err := o.moveRun(run, runs.AskToStop)
	if err == nil && run.Status == task.RunHeld {
		return o.endHeld(ctx, run, false)
	}
	if err != nil || !run.Stopping {
		return err
	}
	// A process id means nothing once its process is gone, and the lock says whether it is.
	unlock, err := o.Locks.TryLock(storage.RunLock(run.ID))
	if errors.Is(err, storage.ErrLocked) {
		_ = o.Processes.Interrupt(run) // if it has just ended, so much the better
		patience, cancel := context.WithTimeout(ctx, stopGrace)
		defer cancel()
		unlock, err = o.Locks.Lock(patience, storage.RunLock(run.ID))
	}
	if err == nil {
		defer unlock()
	}
	return o.endRun(run, runs.ForceStop)
}

func (o *operation) stopRuns(ctx context.Context, t task.Task) (effectResult, error) {
	active, err := storage.Read(o.Store, storage.Reader.ActiveRuns)
	var stopped []string
	// The queued go first, so that none starts in the place of one that is stopped.
	for _, run := range slices.Backward(active) {
		if run.Task == t.ID {
			err, stopped = errors.Join(err, o.stop(ctx, run)), append(stopped, string(run.Name))
		}
	}
	if len(stopped) == 0 {
		return effectResult{}, err
	}
	return effectResult{did: "stopped " + lifecycle.Enumerate(stopped)}, errors.Join(err, o.dispatch(ctx))
}

// PauseAgents keeps queued agents from starting, or lets them. Those that are running go on.
func (e *Engine) PauseAgents(ctx context.Context, pause bool) error {
	o, err := e.act()
	if err != nil {
		return err
	}
	err = o.changeShared(func(shared *task.Shared) {
		shared.Pause = nil
		if pause {
			shared.Pause = &task.Pause{Why: "you paused them"}
		}
	})
	return errors.Join(err, o.dispatch(ctx))
}
