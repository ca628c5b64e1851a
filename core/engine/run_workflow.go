package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

func flowStart(project settings.Project, t task.Task, flow task.Flow) gated.Start {
	return gated.Start{Flow: flow, Task: t, Gates: project.Gates, Agents: project.Agents, Settings: project.Workflows}
}

// checkFlow refuses what could only fail, before anything is queued.
func (o *operation) checkFlow(t task.Task, name task.Agent, flow task.Flow) error {
	w, err := gated.Find(name)
	if err != nil {
		return &fault.UsageError{Problem: err.Error()}
	}
	profiles, err := w.Check(flowStart(o.project(t), t, flow))
	if err != nil {
		return &fault.UsageError{Problem: err.Error()}
	}
	for _, profile := range profiles {
		if _, err := o.harness(profile); err != nil {
			return err
		}
	}
	return nil
}

// LaunchWorkflow runs a workflow for a task. If its last run was interrupted, and nothing else is asked for, that run goes on.
func (e *Engine) LaunchWorkflow(ctx context.Context, id task.ID, name task.Agent, flow task.Flow) (task.RunID, ledger.Outcome, error) {
	var run task.Run
	outcome, err := e.command(id, func(o *operation, t task.Task) (task.Task, error) {
		if err := errors.Join(o.checkFlow(t, name, flow), o.reap(ctx)); err != nil {
			return t, err
		}
		t, err := o.changeWith(id, func(w storage.Writer, s *lifecycle.Step) error {
			last, err := lastRun(w, id, name)
			if err := cmp.Or(err, s.MustBeOpen(), s.MustBeMine(), runs.MustBeOver(last)); err != nil {
				return err
			}
			if gated.Resumes(last, flow) {
				run = last
				return o.requeue(w, s, run, "as you asked")
			}
			run, err = o.queueFlow(w, s, name, flow, s.AskedFor())
			return err
		})
		if err != nil {
			return t, err
		}
		return t, o.dispatch(ctx)
	})
	return run.ID, outcome, err
}

func lastRun(r storage.Reader, id task.ID, name task.Agent) (task.Run, error) {
	all, err := r.RunsOf(id)
	return runs.Last(all, name), err
}

func (o *operation) queueFlow(w storage.Writer, s *lifecycle.Step, name task.Agent, flow task.Flow, cause task.Cause) (task.Run, error) {
	run, err := o.queueRun(w, s, name, cause)
	flow.Request = o.masker(s.Task).Mask(flow.Request)
	run.Flow = &flow
	return run, errors.Join(err, w.PutRun(run))
}

// launchFlow queues a state's workflow.
func (o *operation) launchFlow(ctx context.Context, t task.Task, effect task.Effect) (effectResult, error) {
	name := task.Agent(effect.Arg)
	if result, settled, err := o.spareLaunch(ctx, t, name, o.checkFlow(t, name, task.Flow{})); settled {
		return result, err
	}
	return effectResult{unbegun: true, record: func(w storage.Writer, s *lifecycle.Step) error {
		last, err := lastRun(w, t.ID, name)
		if err != nil {
			return err
		}
		s.NoteLaunch(name)
		if last.Status.Active() {
			s.Notef("did not launch %s, since run %d is still at it", name, last.ID)
			return nil
		}
		// Whoever moved the task did not ask for the workflow's pushes.
		cause := s.Task.Cause
		cause.By = task.ByPoller
		_, err = o.queueFlow(w, s, name, task.Flow{}, cause)
		if s.Rules.Autonomy.Write == lifecycle.Tell {
			s.Task.Attention.Unread = "launched " + string(name)
		}
		return err
	}}, nil
}

// requeue lets a held or interrupted run go on at its phase.
func (o *operation) requeue(w storage.Writer, s *lifecycle.Step, run task.Run, why string) error {
	runs.Requeue(&run)
	s.SeeRun(run.RunSummary)
	s.Notef("%s goes on as run %d, %s", run.Name, run.ID, why)
	return w.PutRun(run)
}

// release queues the held runs that have been approved or have heard from CI, and ends those that were denied.
func (o *operation) release(ctx context.Context) error {
	active, err := storage.Read(o.Store, storage.Reader.ActiveRuns)
	for _, run := range active {
		if run.Status == task.RunHeld {
			err = errors.Join(err, o.releaseRun(ctx, run))
		}
	}
	return err
}

func (o *operation) releaseRun(ctx context.Context, seen task.Run) error {
	t, err := o.task(seen.Task)
	if err != nil {
		return err
	}
	why, denied := gated.Release(o.view(t), seen.RunSummary)
	switch {
	case denied:
		return o.endHeld(ctx, seen, true)
	case why == "":
		return nil
	}
	_, err = o.changeWith(t.ID, func(w storage.Writer, s *lifecycle.Step) error {
		run, err := storage.FindRun(w, seen.ID)
		if err != nil || run.RunSummary != seen.RunSummary {
			return err
		}
		return o.requeue(w, s, run, why)
	})
	return err
}

// endHeld ends a run that no supervisor owns. Its files stay, but nothing that it has started does.
func (o *operation) endHeld(ctx context.Context, run task.Run, denied bool) error {
	ended := false
	_, err := o.moveRun(run, func(run *task.Run, now time.Time) { ended = runs.EndHeld(run, denied, now) })
	if err != nil || !ended {
		return err
	}
	return errors.Join(o.tearDownScratch(ctx, run.Task, string(run.Name)), o.killAll(run))
}

// resumeInterrupted is what `approve` means where nothing is being asked.
func (o *operation) resumeInterrupted(ctx context.Context, id task.ID) (resumed bool, _ error) {
	if err := o.reap(ctx); err != nil {
		return false, err
	}
	_, err := o.changeWith(id, func(w storage.Writer, s *lifecycle.Step) error {
		last, err := lastRun(w, id, "")
		resumed = err == nil && !s.Asking() && s.Task.Open() && gated.Resumes(last, task.Flow{})
		if resumed {
			return o.requeue(w, s, last, "as you asked")
		}
		return err
	})
	return resumed, err
}
