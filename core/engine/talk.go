package engine

import (
	"context"

	"pablo/core/ledger"
	"pablo/core/query"
	"pablo/core/task"
)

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

// Run reads one run.
func (e *Engine) Run(_ context.Context, id task.RunID) (query.RunView, error) {
	return read(e, func(c *call) (query.RunView, error) { return c.queries.Run(id) })
}

// WorkSoFar is what a writer that is at work has changed.
func (e *Engine) WorkSoFar(ctx context.Context, id task.RunID) (string, error) {
	c, _ := e.open() // the last good settings will do
	return c.queries.WorkSoFar(ctx, id)
}
