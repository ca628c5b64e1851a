package effect

import (
	"context"
	"errors"

	"pablo/core/agent"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/queue"
	"pablo/core/runs"
	"pablo/core/task"
)

// launch queues a state's agent. The run is made in the transaction that ends the effect, so it is made once.
func (e *Runner) launch(ctx context.Context, t task.Task, effect task.Effect) (result, error) {
	name := task.Agent(effect.Arg)
	_, profile, err := e.queue.HarnessFor(e.ledger.Project(t), name)
	// Whoever chose a harness expects its runs. Whoever has none at all is spared a list of failures.
	if missing, is := errors.AsType[queue.NotInstalledError](err); is && profile.Harness != agent.OpenCode {
		return result{record: func(tx *ledger.Tx, s *lifecycle.Step) error {
			return errors.Join(e.queue.NoticeMissing(tx, missing), e.recordMissed(tx, s.Task(), name, missing))
		}}, nil
	}
	if result, settled, err := e.skipLaunch(ctx, t, name, err); settled {
		return result, err
	}
	return result{onlyRecords: true, record: func(tx *ledger.Tx, s *lifecycle.Step) error {
		s.NoteLaunch(name)
		_, err := tx.QueueRun(s, name, s.Task().Cause)
		return err
	}}, nil
}

// skipLaunch settles a launch that cannot or need not happen. err is why it cannot, if so.
func (e *Runner) skipLaunch(ctx context.Context, t task.Task, name task.Agent, err error) (_ result, settled bool, _ error) {
	if missing, is := errors.AsType[queue.NotInstalledError](err); is {
		return result{record: func(tx *ledger.Tx, _ *lifecycle.Step) error { return e.queue.NoticeMissing(tx, missing) }}, true, nil
	}
	switch {
	case errors.Is(err, queue.ErrAgentsOff):
		return result{}, true, nil
	case err != nil:
		return result{}, true, err
	case e.ledger.View(t).AlreadyLaunched(name):
		return noted("did not launch %s again for the same evidence", name), true, nil
	case (name == task.CIAnalyst || name == task.FixWorkflow) && t.Cause.By == task.ByPoller && e.baseFailsAlike(ctx, t):
		return result{record: func(_ *ledger.Tx, s *lifecycle.Step) error {
			s.Newsf("%s also failing on the base branch %s, so no %s was launched", lifecycle.NameChecks(s.Checks().Failed), t.Base, name)
			return nil
		}}, true, nil
	}
	return result{}, false, nil
}

// recordMissed lists a run that could not begin. The task is not told, since the notice stands for its flag.
func (e *Runner) recordMissed(tx *ledger.Tx, t task.Task, name task.Agent, missing error) error {
	id, err := tx.NextRunID()
	if err != nil {
		return err
	}
	run := task.Run{RunSummary: task.RunSummary{ID: id, Name: name}, Task: t.ID, Cause: t.Cause, Queued: e.ledger.Now()}
	runs.Conclude(&run, task.RunFailed, missing.Error(), e.ledger.Now())
	return tx.PutRun(run)
}

// baseFailsAlike is false when in doubt, since a needless diagnosis is better than a missing one.
func (e *Runner) baseFailsAlike(ctx context.Context, t task.Task) bool {
	repo := t.Remotes.Upstream.Repo
	if e.observer.IsUnreachable(task.ForgeSource(repo.Host)) {
		return false
	}
	checks, err := e.forge(t.Project, t.Host()).BranchChecks(ctx, repo, t.Base)
	return err == nil && e.ledger.View(t).AlsoFailsIn(checks)
}

// launchFlow queues a state's workflow.
func (e *Runner) launchFlow(ctx context.Context, t task.Task, effect task.Effect) (result, error) {
	name := task.Agent(effect.Arg)
	if result, settled, err := e.skipLaunch(ctx, t, name, e.queue.CheckFlow(t, name, task.Flow{})); settled {
		return result, err
	}
	return result{onlyRecords: true, record: func(tx *ledger.Tx, s *lifecycle.Step) error {
		last, err := queue.LastRun(tx, t.ID, name)
		if err != nil {
			return err
		}
		s.NoteLaunch(name)
		if last.Status.Active() {
			s.Notef("did not launch %s, since run %d is still at it", name, last.ID)
			return nil
		}
		// Whoever moved the task did not ask for the workflow's pushes.
		cause := s.Task().Cause
		cause.By = task.ByPoller
		_, err = e.queue.QueueFlow(tx, s, name, task.Flow{}, cause)
		s.TellOfWorkflow(name)
		return err
	}}, nil
}
