package engine

import (
	"errors"
	"slices"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// withdrawOvertaken spares the cost of a diagnosis that waited in the queue until nothing failed any more.
func (o *operation) withdrawOvertaken() error {
	active, err := read(o.Store, Reader.ActiveRuns)
	for _, run := range active {
		if run.Status == task.RunQueued && run.Name == task.CIAnalyst && run.Cause.By == task.ByPoller {
			err = errors.Join(err, o.withdrawIfOvertaken(run))
		}
	}
	return err
}

func (o *operation) withdrawIfOvertaken(queued task.Run) error {
	_, err := o.changeWith(queued.Task, func(w Writer, s *lifecycle.Step) error {
		run, err := findRun(w, queued.ID)
		if err != nil || run.Status != task.RunQueued || len(s.Checks().Failed) > 0 {
			return err
		}
		o.conclude(&run, task.RunStopped, "no check was failing any more when its turn came")
		s.SeeRun(run.RunSummary)
		s.Notef("withdrew run %d, since no check fails any more", run.ID)
		// Should the same checks fail again, they have yet to be diagnosed.
		if seen := s.Task.Launched[run.Name]; seen != nil {
			s.Task.Launched[run.Name] = slices.DeleteFunc(seen, func(e task.Evidence) bool { return slices.Contains(run.Cause.Evidence, e) })
		}
		return w.PutRun(run)
	})
	return err
}
