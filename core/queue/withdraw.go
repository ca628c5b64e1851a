package queue

import (
	"errors"

	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
)

// withdrawOvertaken spares the cost of a diagnosis that waited in the queue until nothing failed any more.
func (q *Queue) withdrawOvertaken() error {
	active, err := q.ledger.ActiveRuns()
	for _, run := range active {
		if run.Status == task.RunQueued && run.Name == task.CIAnalyst && run.Cause.By == task.ByPoller {
			err = errors.Join(err, q.withdrawIfOvertaken(run))
		}
	}
	return err
}

func (q *Queue) withdrawIfOvertaken(queued task.Run) error {
	_, err := q.ledger.ChangeWith(queued.Task, func(tx *ledger.Tx, s *lifecycle.Step) error {
		run, err := storage.FindRun(tx, queued.ID)
		if err != nil || run.Status != task.RunQueued || len(s.Checks().Failed) > 0 {
			return err
		}
		runs.Conclude(&run, task.RunStopped, "no check was failing any more when its turn came", q.ledger.Now())
		s.SeeRun(run.RunSummary)
		s.Notef("withdrew run %d, since no check fails any more", run.ID)
		if err := tx.PutRun(run); err != nil {
			return err
		}
		all, err := tx.RunsOf(run.Task)
		s.ForgetLaunch(run, all)
		return err
	})
	return err
}
