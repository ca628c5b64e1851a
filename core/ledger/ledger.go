// Package ledger is the only writer of tasks. A change is a step of the lifecycle, which is committed
// in one transaction with all that follows from it.
package ledger

import (
	"sync"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
)

// Ledger reads and writes for one call into the engine, and keeps account of what that call has done.
type Ledger struct {
	Reader
	// ByAgent is set if an agent has made the call.
	ByAgent bool
	// Queued is called after each commit that has queued a run.
	Queued func()

	store storage.Store
	// mu guards the outcome, since a workflow's rosters run side by side.
	mu      sync.Mutex
	outcome Outcome
}

// New opens the ledger for one call.
func New(store storage.Store, locks storage.Locks, settings settings.Settings, clock func() time.Time) *Ledger {
	return &Ledger{Reader: Reader{Settings: settings, Locks: locks, store: store, clock: clock}, store: store, Queued: func() {}}
}

// Update commits all that write does, with every step that it has begun, or nothing.
func (l *Ledger) Update(write func(*Tx) error) error {
	var tx *Tx
	err := l.store.Update(func(w storage.Writer) error {
		tx = &Tx{Reader: w, writer: w, ledger: l}
		if err := write(tx); err != nil {
			return err
		}
		return tx.writeSteps()
	})
	if err != nil {
		return err
	}
	if !tx.Unreported {
		l.Report(tx.steps...)
	}
	if tx.queued {
		l.Queued()
	}
	return nil
}

// ChangeWith makes a step on the task as it is now, and lets the edit write other records too.
func (l *Ledger) ChangeWith(id task.ID, edit func(*Tx, *lifecycle.Step) error) (task.Task, error) {
	return l.commit(func(tx *Tx) (*lifecycle.Step, error) { return tx.Step(id) }, edit)
}

// Change is ChangeWith for an edit of the task alone.
func (l *Ledger) Change(id task.ID, edit func(*lifecycle.Step) error) (task.Task, error) {
	return l.ChangeWith(id, func(_ *Tx, s *lifecycle.Step) error { return edit(s) })
}

// Apply is Change for an edit that cannot be refused.
func (l *Ledger) Apply(id task.ID, edit func(*lifecycle.Step)) (task.Task, error) {
	return l.Change(id, func(s *lifecycle.Step) error {
		edit(s)
		return nil
	})
}

// Record is Apply for a caller that has no more use for the task.
func (l *Ledger) Record(id task.ID, edit func(*lifecycle.Step)) error {
	return l.ChangeEach([]task.ID{id}, edit)
}

// ChangeEach makes a step on each task, all in one transaction.
func (l *Ledger) ChangeEach(ids []task.ID, edit func(*lifecycle.Step)) error {
	if len(ids) == 0 {
		return nil
	}
	return l.Update(func(tx *Tx) error {
		for _, id := range ids {
			s, err := tx.Step(id)
			if err != nil {
				return err
			}
			edit(s)
		}
		return nil
	})
}

// Create makes a new task with its first step.
func (l *Ledger) Create(t task.Task, edit func(*Tx, *lifecycle.Step) error) (task.Task, error) {
	return l.commit(func(tx *Tx) (*lifecycle.Step, error) {
		others, err := tx.Tasks()
		if err != nil {
			return nil, err
		}
		return tx.Create(t, others)
	}, edit)
}

func (l *Ledger) commit(begin func(*Tx) (*lifecycle.Step, error), edit func(*Tx, *lifecycle.Step) error) (task.Task, error) {
	var step *lifecycle.Step
	err := l.Update(func(tx *Tx) (err error) {
		step, err = begin(tx)
		if err != nil {
			return err
		}
		return edit(tx, step)
	})
	if err != nil {
		return task.Task{}, err
	}
	return step.Task(), nil
}

// ChangeRun edits a run, and keeps its task's summary of it up to date.
func (l *Ledger) ChangeRun(run task.Run, edit func(*Tx, *task.Run) error) (task.Run, error) {
	_, err := l.ChangeWith(run.Task, func(tx *Tx, s *lifecycle.Step) (err error) {
		run, err = storage.FindRun(tx, run.ID)
		if err != nil {
			return err
		}
		before := run.RunSummary
		if err := edit(tx, &run); err != nil {
			return err
		}
		if run.RunSummary != before {
			s.SeeRun(run.RunSummary)
		}
		return tx.PutRun(run)
	})
	return run, err
}

// MoveRun applies one of the steps in a run's life to the run as it is now.
func (l *Ledger) MoveRun(run task.Run, step func(*task.Run, time.Time)) (task.Run, error) {
	return l.ChangeRun(run, func(_ *Tx, run *task.Run) error {
		step(run, l.Now())
		return nil
	})
}

// ChangeShared changes what belongs to no one task.
func (l *Ledger) ChangeShared(edit func(*task.Shared)) error {
	return l.Update(func(tx *Tx) error { return tx.EditShared(edit) })
}
