package queue

import (
	"context"
	"errors"
	"slices"
	"time"

	"pablo/core/fault"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
)

// TurnTag marks the processes of a job's agents, apart from those of its scripts.
func TurnTag(run task.Run) string { return "turn-" + run.Tag }

// KillAll ends every process that a run has started.
func (q *Queue) KillAll(run task.Run) error {
	return errors.Join(q.processes.KillTagged(run.Tag), q.processes.KillTagged(TurnTag(run)))
}

// stopGrace is how long a supervisor may take to end its agent and say so.
const stopGrace = 10 * time.Second

// endRun ends all that a run has started, and then its record, on its supervisor's behalf.
func (q *Queue) endRun(run task.Run, end func(*task.Run, time.Time)) error {
	killErr := q.KillAll(run)
	_, err := q.ledger.MoveRun(run, end)
	return errors.Join(killErr, err)
}

// Reap ends the runs whose supervisor has died, with what they left running, and reports whether there were any.
// They are not repeated. A failure is only a warning, since the call is about something else.
func (q *Queue) Reap() (reaped bool) {
	active, err := q.ledger.ActiveRuns()
	for _, run := range active {
		if run.Status == task.RunRunning {
			dead, failure := q.reapIfDead(run.ID)
			reaped, err = reaped || dead, errors.Join(err, failure)
		}
	}
	if err != nil {
		q.ledger.Warnf("could not clear up after runs: %s", fault.Brief(err))
	}
	return reaped
}

func (q *Queue) reapIfDead(id task.RunID) (dead bool, _ error) {
	unlock, err := q.ledger.Locks.TryLock(storage.RunLock(id))
	if err != nil {
		return false, nil
	}
	defer unlock()
	// It may have ended properly since the list was read, and a finished setup's servers must stay.
	run, err := q.ledger.Run(id)
	if err != nil || run.Status != task.RunRunning {
		return false, err
	}
	return true, q.endRun(run, runs.Orphan)
}

// Stop ends a run with its whole process tree, and waits for that.
func (q *Queue) Stop(ctx context.Context, id task.RunID) (task.Run, error) {
	run, err := q.ledger.Run(id)
	if err != nil || !run.Status.Active() {
		return run, err
	}
	if err := q.stop(ctx, run); err != nil {
		return run, err
	}
	return q.ledger.Run(id)
}

func (q *Queue) stop(ctx context.Context, run task.Run) error {
	run, err := q.ledger.MoveRun(run, runs.AskToStop)
	if err == nil && run.Status == task.RunHeld {
		return q.endHeld(ctx, run, false)
	}
	if err != nil || !run.Stopping {
		return err
	}
	// A process id means nothing once its process is gone, and the lock says whether it is.
	unlock, err := q.ledger.Locks.TryLock(storage.RunLock(run.ID))
	if errors.Is(err, storage.ErrLocked) {
		_ = q.processes.Interrupt(run) // if it has just ended, so much the better
		waitCtx, cancel := context.WithTimeout(ctx, stopGrace)
		defer cancel()
		unlock, err = q.ledger.Locks.Lock(waitCtx, storage.RunLock(run.ID))
	}
	if err == nil {
		defer unlock()
	}
	return q.endRun(run, runs.ForceStop)
}

// StopAll stops a task's runs, and names them.
func (q *Queue) StopAll(ctx context.Context, id task.ID) (stopped []string, _ error) {
	active, err := q.ledger.ActiveRuns()
	// The queued go first, so that none starts in the place of one that is stopped.
	for _, run := range slices.Backward(active) {
		if run.Task == id {
			err = errors.Join(err, q.stop(ctx, run))
			stopped = append(stopped, string(run.Name))
		}
	}
	return stopped, err
}
