package query

import (
	"slices"

	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
)

// current reads the store as it will be once the runs of dead supervisors are recorded as interrupted.
// Recording that is left to the next poll or command.
func current[T any](q *Queries, get func(storage.Reader) (T, error)) (T, error) {
	active, err := q.ledger.ActiveRuns()
	if err != nil {
		var none T
		return none, err
	}
	dead := slices.DeleteFunc(active, func(run task.Run) bool { return run.Status != task.RunRunning || q.supervised(run) })
	return ledger.Read(q.ledger, func(r storage.Reader) (T, error) {
		if len(dead) == 0 {
			return get(r)
		}
		return get(q.interrupt(r, dead))
	})
}

// supervised goes by the run's lock, which dies with its supervisor.
func (q *Queries) supervised(run task.Run) bool {
	unlock, err := q.ledger.Locks.TryLock(storage.RunLock(run.ID))
	if err == nil {
		unlock()
	}
	return err != nil
}

// interrupted is the store with some runs ended.
type interrupted struct {
	storage.Reader
	begin func(task.Task) *lifecycle.Step
	ended []task.Run
}

func (q *Queries) interrupt(r storage.Reader, dead []task.Run) interrupted {
	view := interrupted{Reader: r, begin: q.ledger.Step}
	for _, seen := range dead {
		// It may have ended properly, or even gone on, since its lock was tried.
		if run, err := r.Run(seen.ID); err == nil && run.Status == task.RunRunning && run.Supervisor == seen.Supervisor {
			runs.Orphan(&run, q.ledger.Now())
			view.ended = append(view.ended, run)
		}
	}
	return view
}

func (v interrupted) Task(id task.ID) (task.Task, error) {
	t, err := v.Reader.Task(id)
	return v.task(t), err
}

func (v interrupted) Tasks() ([]task.Task, error) {
	tasks, err := v.Reader.Tasks()
	for i, t := range tasks {
		tasks[i] = v.task(t)
	}
	return tasks, err
}

func (v interrupted) PeekTasks() ([]task.Task, error) { return v.Tasks() }

// Summary gives none, since the stored one has the runs as running.
func (interrupted) Summary() (task.StoredSummary, error) { return task.StoredSummary{}, nil }

func (v interrupted) task(t task.Task) task.Task {
	for _, run := range v.ended {
		if run.Task == t.ID {
			s := v.begin(t)
			s.SeeRun(run.RunSummary)
			t = s.Task()
		}
	}
	return t
}

func (v interrupted) Run(id task.RunID) (task.Run, error) {
	run, err := v.Reader.Run(id)
	return v.run(run), err
}

func (v interrupted) Runs(limit int) ([]task.Run, error)    { return v.each(v.Reader.Runs(limit)) }
func (v interrupted) RunsOf(id task.ID) ([]task.Run, error) { return v.each(v.Reader.RunsOf(id)) }

func (v interrupted) ActiveRuns() ([]task.Run, error) {
	listed, err := v.each(v.Reader.ActiveRuns())
	return slices.DeleteFunc(listed, func(run task.Run) bool { return !run.Status.Active() }), err
}

func (v interrupted) each(listed []task.Run, err error) ([]task.Run, error) {
	for i, run := range listed {
		listed[i] = v.run(run)
	}
	return listed, err
}

func (v interrupted) run(stored task.Run) task.Run {
	if i := slices.IndexFunc(v.ended, func(run task.Run) bool { return run.ID == stored.ID }); i >= 0 {
		return v.ended[i]
	}
	return stored
}
