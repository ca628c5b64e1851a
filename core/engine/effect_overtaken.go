package engine

import (
	"errors"
	"slices"

	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
)

// withdrawOvertaken spares the cost of a diagnosis that waited in the queue until nothing failed any more.
func (o *operation) withdrawOvertaken() error {
	active, err := storage.Read(o.Store, storage.Reader.ActiveRuns)
	for _, run := range active {
		if run.Status == task.RunQueued && run.Name == task.CIAnalyst && run.Cause.By == task.ByPoller {
			err = errors.Join(err, o.withdrawIfOvertaken(run))
		}
	}
	return err
}

func (o *operation) withdrawIfOvertaken(queued task.Run) error {
	_, err := o.changeWith(queued.Task, func(w storage.Writer, s *lifecycle.Step) error {
		run, err := storage.FindRun(w, queued.ID)
		if err != nil || run.Status != task.RunQueued || len(s.Checks().Failed) > 0 {
			return err
		}
		o.conclude(&run, task.RunStopped, "no check was failing any more when its turn came")
		s.SeeRun(run.RunSummary)
		s.Notef("withdrew run %d, since no check fails any more", run.ID)
		return errors.Join(w.PutRun(run), forgetLaunch(w, s, run))
	})
	return err
}

// forgetLaunch lets a withdrawn run's checks be diagnosed should they fail again, unless another run has them too.
func forgetLaunch(r storage.Reader, s *lifecycle.Step, withdrawn task.Run) error {
	runs, err := r.RunsOf(withdrawn.Task)
	unseen := func(e task.Evidence) bool {
		return slices.Contains(withdrawn.Cause.Evidence, e) && !slices.ContainsFunc(runs, func(run task.Run) bool {
			neverRan := run.Status == task.RunStopped && run.Started.IsZero()
			return run.Name == withdrawn.Name && !neverRan && slices.Contains(run.Cause.Evidence, e)
		})
	}
	if seen := s.Task.Launched[withdrawn.Name]; seen != nil {
		s.Task.Launched[withdrawn.Name] = slices.DeleteFunc(seen, unseen)
	}
	return err
}
