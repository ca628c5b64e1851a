package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"pablo/core/command"
	"pablo/core/handover"
	"pablo/core/ledger"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/task"
)

// LaunchAgent runs an agent, or the setup command, for a task.
func (e *Engine) LaunchAgent(ctx context.Context, id task.ID, name task.Agent) (task.RunID, ledger.Outcome, error) {
	return e.launchAgent(ctx, id, name, nil)
}

func (e *Engine) launchAgent(ctx context.Context, id task.ID, name task.Agent, withheld []string) (task.RunID, ledger.Outcome, error) {
	var run task.Run
	outcome, err := e.onTask(ctx, id, func(c *call, t task.Task) (_ task.Task, err error) {
		run, t, err = c.queue.LaunchAgent(t, name, withheld...)
		return t, err
	})
	return run.ID, outcome, err
}

// LaunchWorkflow runs a workflow for a task.
func (e *Engine) LaunchWorkflow(ctx context.Context, id task.ID, name task.Agent, flow task.Flow) (task.RunID, ledger.Outcome, error) {
	var run task.Run
	outcome, err := e.onTask(ctx, id, func(c *call, t task.Task) (_ task.Task, err error) {
		run, t, err = c.commands.LaunchWorkflow(ctx, t, name, flow)
		return t, err
	})
	return run.ID, outcome, err
}

// StopRun ends a run with its whole process tree, and waits for that.
func (e *Engine) StopRun(ctx context.Context, id task.RunID) (task.Run, error) {
	c, err := e.openToChange()
	if err != nil {
		return task.Run{}, err
	}
	run, err := c.queue.Stop(ctx, id)
	return run, errors.Join(err, c.fill(ctx, always))
}

// PauseAgents keeps queued agents from starting, or lets them.
func (e *Engine) PauseAgents(ctx context.Context, pause bool) error {
	_, err := e.act(ctx, always, func(c *call) (task.Task, error) { return task.Task{}, c.queue.Pause(pause) })
	return err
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
	// This is a new call, since the settings may have changed during a long run. The last good ones will do.
	c, _ := e.open()
	ctx = context.WithoutCancel(ctx)
	return errors.Join(err, c.run(ctx, always, func() error { return errors.Join(c.queue.Release(ctx), c.supervisor.Prune()) }))
}

// WatchRun shows a run until it has ended or waits for a person. While it waits for CI, its project
// is polled. If ctx ends first, the run goes on and the error is ctx's.
func (e *Engine) WatchRun(ctx context.Context, id task.RunID, show func(query.RunView)) (view query.RunView, _ error) {
	const interval = 50 * time.Millisecond
	var seen uint64
	var polled time.Time
	for tick := 0; ; tick++ {
		c, _ := e.open() // the last good settings will do
		var reapErr error
		if tick%10 == 0 { // a supervisor's death changes no version
			reapErr = c.fill(ctx, ifItReaps)
		}
		version, err := e.Version()
		if err == nil && (version != seen || tick == 0) {
			seen = version
			view, err = c.queries.Run(id)
		}
		if err := cmp.Or(err, reapErr); err != nil {
			return view, err
		}
		show(view)
		switch {
		case !view.Status.Active(), view.Hold.ForPerson(), view.Hold.Kind == task.HoldSession:
			return view, c.fill(ctx, ifItReaps)
		case view.Status != task.RunHeld:
			polled = c.ledger.Now()
		case c.ledger.Now().Sub(polled) >= c.ledger.Settings.PollInterval:
			_, _ = e.Poll(ctx, poll.Request{Project: view.Project}) // the board shows a source that fails, and the next poll may not
			polled = c.ledger.Now()
		}
		select {
		case <-ctx.Done():
			return view, ctx.Err()
		case <-time.After(interval):
		}
	}
}

// SuggestMessage has an agent write the commit message for a task's uncommitted changes but those to leave, and waits for it.
// It is a run like any other, so it queues, keeps to the rails and counts towards the day's cost.
func (e *Engine) SuggestMessage(ctx context.Context, id task.ID, leave []string) (string, error) {
	runID, _, err := e.launchAgent(ctx, id, task.CommitWriter, leave)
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

// Fix sets an agent to one of a task's fixes. Only a conflict's has Results.
func (e *Engine) Fix(ctx context.Context, id task.ID, request command.FixRequest) (done command.SyncOutcome, err error) {
	done.Outcome, err = e.onTask(ctx, id, func(c *call, t task.Task) (_ task.Task, err error) {
		done.Results, t, err = c.commands.Fix(ctx, t, request)
		return t, err
	})
	return done, err
}

// Tell records a message for the agent of a run, or with none named, for the task's latest. It returns the run that will deliver it.
func (e *Engine) Tell(ctx context.Context, id task.ID, to task.RunID, words string) (task.Run, ledger.Outcome, error) {
	var run task.Run
	if err := e.ports.MustBeUser(); err != nil { // a gate runs what an agent has written
		return run, ledger.Outcome{}, err
	}
	outcome, err := e.onTask(ctx, id, func(c *call, t task.Task) (_ task.Task, err error) {
		run, t, err = c.queue.Tell(ctx, t, to, words)
		return t, err
	})
	return run, outcome, err
}
