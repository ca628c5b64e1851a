package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// stopGrace is how long a supervisor may take to end its agent and say so.
const stopGrace = 10 * time.Second

func paused(shared task.Shared, now time.Time) bool {
	return shared.Pause != nil && (shared.Pause.Until.IsZero() || !lifecycle.Due(shared.Pause.Until, now))
}

// startable is a queued run whose turn has come.
type startable struct {
	task.Run
	launcher agent.Launcher
}

// startableRuns goes through the queue in order. Setup commands take no slot.
func (o *operation) startableRuns(r Reader) ([]startable, error) {
	active, err := r.ActiveRuns()
	if err != nil {
		return nil, err
	}
	shared, err := r.Shared()
	if err != nil {
		return nil, err
	}
	slots := len(slices.DeleteFunc(slices.Clone(active), func(run task.Run) bool { return run.Status != task.RunRunning || run.Name == task.Setup }))
	var ready []startable
	for _, run := range active {
		if run.Status != task.RunQueued {
			continue
		}
		t, err := r.Task(run.Task)
		if err != nil {
			return nil, err
		}
		switch agents := o.project(t).Agents; {
		case run.Name == task.Setup:
			ready = append(ready, startable{run, agent.Headless})
		case slots < agents.MaxParallel && !paused(shared, o.now()):
			run.Dir = t.Worktree // for a launcher that shows runs by folder
			ready, slots = append(ready, startable{run, o.launcherFor(agents, run.Name)}), slots+1
		}
	}
	return ready, nil
}

// dispatch starts a supervisor for each run whose turn has come. Two for one run do no harm: only one can claim it.
func (o *operation) dispatch(ctx context.Context) error {
	if err := o.withdrawOvertaken(); err != nil {
		return err
	}
	ready, err := read(o.Store, o.startableRuns)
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
	if err := o.Launchers[agent.Headless].Launch(ctx, run.Run); err != nil {
		return o.endRun(run.Run, task.RunQueued, task.RunFailed, "its supervisor could not be started: "+brief(err))
	}
	return nil
}

// changeRun edits a run, and keeps its task's picture of it in step.
func (o *operation) changeRun(run task.Run, edit func(Writer, *task.Run) error) (task.Run, error) {
	_, err := o.changeWith(run.Task, func(w Writer, s *lifecycle.Step) (err error) {
		if run, err = findRun(w, run.ID); err != nil {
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

// endRun ends a run on its supervisor's behalf, provided that it still has the status that was seen.
func (o *operation) endRun(run task.Run, seen, status task.RunStatus, why string) error {
	_, err := o.changeRun(run, func(_ Writer, run *task.Run) error {
		if run.Status == seen {
			o.conclude(run, status, why)
		}
		return nil
	})
	return err
}

// conclude puts the reason for a bad end at the top of the report.
func (o *operation) conclude(run *task.Run, status task.RunStatus, why string) {
	run.Status, run.Ended, run.Supervisor = status, o.now(), 0
	if why == "" {
		return
	}
	run.Error = brief(errors.New(why))
	if run.Report != "" {
		why += "\n\n" + run.Report
	}
	run.Report = why
}

// reap finds the runs whose supervisor has died. They are not repeated, and what they left running is ended.
func (o *operation) reap(ctx context.Context) error {
	if o.CalledBy != "" {
		return nil
	}
	active, err := read(o.Store, Reader.ActiveRuns)
	reaped := false
	for _, run := range active {
		if run.Status != task.RunRunning {
			continue
		}
		unlock, lockErr := o.Locks.TryLock(runLock(run.ID))
		if lockErr != nil {
			continue
		}
		// It may have ended properly since the list was read, and a finished setup's servers must stay.
		if run, readErr := read(o.Store, func(r Reader) (task.Run, error) { return r.Run(run.ID) }); readErr == nil && run.Status == task.RunRunning {
			err = errors.Join(err, o.killAll(run),
				o.endRun(run, task.RunRunning, task.RunInterrupted, fmt.Sprintf("its supervisor died; `%s` runs it again", again(run))))
			reaped = true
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
	get := func(r Reader) (task.Run, error) { return findRun(r, id) }
	run, err := read(o.Store, get)
	if err != nil || !run.Status.Active() {
		return run, err
	}
	if err := errors.Join(o.stop(ctx, run), o.dispatch(ctx)); err != nil {
		return run, err
	}
	return read(o.Store, get)
}

const stoppedReport = "it was stopped before it had finished"

func (o *operation) stop(ctx context.Context, run task.Run) error {
	run, err := o.changeRun(run, func(_ Writer, run *task.Run) error {
		if run.Status == task.RunQueued {
			o.conclude(run, task.RunStopped, "it was stopped before it had started")
		}
		run.Stopping = run.Status == task.RunRunning
		return nil
	})
	if err == nil && run.Status == task.RunHeld {
		return o.endHeld(ctx, run, stoppedReport)
	}
	if err != nil || !run.Stopping {
		return err
	}
	// A process id means nothing once its process is gone, and the lock says whether it is.
	unlock, err := o.Locks.TryLock(runLock(run.ID))
	if errors.Is(err, ErrLocked) {
		_ = o.Processes.Interrupt(run) // if it has just ended, so much the better
		patience, cancel := context.WithTimeout(ctx, stopGrace)
		defer cancel()
		unlock, err = o.Locks.Lock(patience, runLock(run.ID))
	}
	if err == nil {
		defer unlock()
	}
	return errors.Join(o.killAll(run), o.endRun(run, task.RunRunning, task.RunStopped, stoppedReport))
}

func (o *operation) stopRuns(ctx context.Context, t task.Task) (effectResult, error) {
	active, err := read(o.Store, Reader.ActiveRuns)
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
		if shared.Pause = nil; pause {
			shared.Pause = &task.Pause{Why: "you paused them"}
		}
	})
	return errors.Join(err, o.dispatch(ctx))
}
