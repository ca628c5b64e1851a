package engine

import (
	"context"

	"pablo/core/command"
	"pablo/core/query"
	"pablo/core/task"
)

// PlanFix is what an agent would get for each of a task's fixes.
func (e *Engine) PlanFix(ctx context.Context, id task.ID) (query.FixPlan, error) {
	return fetch(ctx, e, id, (*query.Queries).PlanFix)
}

// Fix sets an agent to one of a task's fixes. Only a conflict's has Results.
func (e *Engine) Fix(ctx context.Context, id task.ID, request command.FixRequest) (done command.SyncOutcome, err error) {
	done.Outcome, err = e.onTask(ctx, id, func(c *call, t task.Task) (_ task.Task, err error) {
		done.Results, t, err = c.commands.Fix(ctx, t, request)
		return t, err
	})
	return done, err
}
