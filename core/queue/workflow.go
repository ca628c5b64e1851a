package queue

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

// CheckFlow refuses what could only fail, before anything is queued.
func (q *Queue) CheckFlow(t task.Task, name task.Agent, flow task.Flow) error {
	w, err := gated.Find(name)
	if err != nil {
		return &fault.UsageError{Problem: err.Error()}
	}
	profiles, err := w.Check(q.ledger.Project(t).FlowStart(t, flow))
	if err != nil {
		return &fault.UsageError{Problem: err.Error()}
	}
	for _, profile := range profiles {
		if _, err := q.Harness(profile); err != nil {
			return err
		}
	}
	return nil
}

// LaunchWorkflow runs a workflow for a task. If its last run was interrupted, and nothing else is asked for, that run goes on.
func (q *Queue) LaunchWorkflow(t task.Task, name task.Agent, flow task.Flow) (run task.Run, _ task.Task, _ error) {
	if err := cmp.Or(q.ledger.View(t).MustBeMine(), q.CheckFlow(t, name, flow)); err != nil {
		return run, t, err
	}
	t, err := q.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
		last, err := LastRun(tx, s.Task().ID, name)
		if err := cmp.Or(err, s.MustBeOpen(), s.MustBeMine(), runs.MustBeOver(last)); err != nil {
			return err
		}
		if gated.Resumes(last, flow) {
			run = last
			return tx.Requeue(s, run, "as you asked")
		}
		run, err = q.QueueFlow(tx, s, name, flow, s.AskedFor())
		return err
	})
	return run, t, err
}

// LastRun is the task's latest run of that name.
func LastRun(r storage.Reader, id task.ID, name task.Agent) (task.Run, error) {
	all, err := r.RunsOf(id)
	return runs.Last(all, name), err
}

// QueueFlow queues a workflow, with its request masked.
func (q *Queue) QueueFlow(tx *ledger.Tx, s *lifecycle.Step, name task.Agent, flow task.Flow, cause task.Cause) (task.Run, error) {
	run, err := tx.QueueRun(s, name, cause)
	masker := q.checkouts.Masker(s.Task())
	flow.Request, flow.Instruction = masker.Mask(flow.Request), masker.Mask(flow.Instruction)
	run.Flow = &flow
	return run, errors.Join(err, tx.PutRun(run))
}

// Release queues the held runs that have been approved or have heard from CI, and ends those that were denied.
func (q *Queue) Release(ctx context.Context) error {
	active, err := q.ledger.ActiveRuns()
	for _, run := range active {
		if run.Status == task.RunHeld {
			err = errors.Join(err, q.releaseRun(ctx, run))
		}
	}
	return err
}

func (q *Queue) releaseRun(ctx context.Context, seen task.Run) error {
	t, err := q.ledger.Task(seen.Task)
	if err != nil {
		return err
	}
	why, denied := gated.Release(q.ledger.View(t).With(q.ledger.Sessions()), seen.RunSummary)
	switch {
	case denied:
		return q.endHeld(ctx, seen, true)
	case why == "":
		return nil
	}
	_, err = q.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
		run, err := storage.FindRun(tx, seen.ID)
		if err != nil || run.RunSummary != seen.RunSummary {
			return err
		}
		delete(q.started, run.ID) // it needs a new supervisor
		return tx.Requeue(s, run, why)
	})
	return err
}

// endHeld ends a run that no supervisor owns. Its files stay, but nothing that it has started does.
func (q *Queue) endHeld(ctx context.Context, run task.Run, denied bool) error {
	ended := false
	_, err := q.ledger.MoveRun(run, func(run *task.Run, now time.Time) { ended = runs.EndHeld(run, denied, now) })
	if err != nil || !ended {
		return err
	}
	return errors.Join(q.worktrees.TearDownScratch(ctx, run.Task, string(run.Name)), q.KillAll(run))
}

// ResumeInterrupted is what `approve` means where nothing is being asked.
func (q *Queue) ResumeInterrupted(id task.ID) (resumed bool, _ error) {
	_, err := q.ledger.ChangeWith(id, func(tx *ledger.Tx, s *lifecycle.Step) error {
		last, err := LastRun(tx, id, "")
		resumed = err == nil && !s.Asking() && s.Task().Open() && gated.Resumes(last, task.Flow{})
		if resumed {
			return tx.Requeue(s, last, "as you asked")
		}
		return err
	})
	return resumed, err
}
