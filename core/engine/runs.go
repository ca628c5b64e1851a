package engine

import (
	"context"
	"errors"
	"io"
	"time"

	"pablo/core/handover"
	"pablo/core/ledger"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/task"
)

// LaunchAgent runs an agent, or the setup command, for a task.
func (e *Engine) LaunchAgent(ctx context.Context, id task.ID, name task.Agent) (task.RunID, ledger.Outcome, error) {
	var run task.Run
	outcome, err := e.onTask(ctx, id, func(c *call, t task.Task) (_ task.Task, err error) {
		run, t, err = c.queue.LaunchAgent(t, name)
		return t, err
	})
	return run.ID, outcome, err
}

// LaunchWorkflow runs a workflow for a task.
func (e *Engine) LaunchWorkflow(ctx context.Context, id task.ID, name task.Agent, flow task.Flow) (task.RunID, ledger.Outcome, error) {
	var run task.Run
	outcome, err := e.onTask(ctx, id, func(c *call, t task.Task) (_ task.Task, err error) {
		run, t, err = c.queue.LaunchWorkflow(t, name, flow)
		return t, err
	})
	return run.ID, outcome, err
}

// onQueue is act for a change to the queue as a whole.
func (e *Engine) onQueue(ctx context.Context, do func(*call) error) error {
	_, err := e.act(ctx, always, func(c *call) (task.Task, error) { return task.Task{}, do(c) })
	return err
}

// StopRun ends a run with its whole process tree, and waits for that.
func (e *Engine) StopRun(ctx context.Context, id task.RunID) (run task.Run, _ error) {
	err := e.onQueue(ctx, func(c *call) (err error) {
		run, err = c.queue.Stop(ctx, id)
		return err
	})
	return run, err
}

// PauseAgents keeps queued agents from starting, or lets them.
func (e *Engine) PauseAgents(ctx context.Context, pause bool) error {
	return e.onQueue(ctx, func(c *call) error { return c.queue.Pause(pause) })
}

// Supervise owns a queued run from its start to its recorded end, and then starts the next.
func (e *Engine) Supervise(ctx context.Context, id task.RunID, echo io.Writer) error {
	var supervised bool
	_, err := e.act(ctx, ifItQueues, func(c *call) (_ task.Task, err error) {
		supervised, err = c.supervisor.Run(ctx, id, echo)
		return task.Task{}, err
	})
	if !supervised {
		return err
	}
	// This is a new call, since the settings may have changed during a long run.
	ctx = context.WithoutCancel(ctx)
	return errors.Join(err, e.onQueue(ctx, func(c *call) error { return errors.Join(c.queue.Release(ctx), c.supervisor.Prune()) }))
}

// WatchRun shows a run until it has ended or waits for a person. While it waits for CI or for its turn,
// its project is polled. If ctx ends first, the run goes on and the error is ctx's.
func (e *Engine) WatchRun(ctx context.Context, id task.RunID, show func(query.RunView)) (view query.RunView, _ error) {
	const glance = 50 * time.Millisecond
	var seen uint64
	polled := e.ports.Clock()
	for beat := 0; ; beat++ {
		c, _ := e.open() // the last good settings will do
		version, err := e.Version()
		if err == nil && (version != seen || beat%10 == 0) { // a supervisor's death changes no version
			seen = version
			view, err = c.queries.Run(id)
		}
		if err != nil {
			return view, err
		}
		show(view)
		switch now := c.ledger.Now(); {
		case view.Status == task.RunInterrupted:
			return view, e.onQueue(ctx, func(*call) error { return nil }) // ends what it has left running
		case !view.Status.Active(), view.Hold.ForPerson():
			return view, nil
		case view.Status == task.RunRunning:
			polled = now
		case now.Sub(polled) >= c.ledger.Settings.PollInterval:
			_, _ = e.Poll(ctx, poll.Request{Project: view.Project}) // the board shows a source that fails, and the next poll may not
			polled = e.ports.Clock()
		}
		select {
		case <-ctx.Done():
			return view, ctx.Err()
		case <-time.After(glance):
		}
	}
}

// SuggestMessage has an agent write the commit message for a task's uncommitted changes, and waits for it.
// It is a run like any other, so it queues, keeps to the rails and counts towards the day's cost.
func (e *Engine) SuggestMessage(ctx context.Context, id task.ID) (string, error) {
	runID, _, err := e.LaunchAgent(ctx, id, task.CommitWriter)
	if err != nil {
		return "", err
	}
	_ = e.Log(ctx, runID, true, io.Discard) // only the waiting is wanted; the run says how it went
	// Once the user has stopped waiting, nobody wants the answer. A run that has ended is left as it is.
	run, err := e.StopRun(context.WithoutCancel(ctx), runID)
	if err != nil {
		return "", err
	}
	return handover.SuggestedMessage(run)
}
