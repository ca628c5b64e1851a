package engine

import (
	"context"

	"pablo/core/ledger"
	"pablo/core/merge"
	"pablo/core/task"
)

// PlanMerge looks at a task's pull request afresh, and says whether and how it can merge.
func (e *Engine) PlanMerge(ctx context.Context, id task.ID) (merge.Plan, error) {
	if err := e.ports.MustBeUser(); err != nil {
		return merge.Plan{}, err
	}
	return read(e, func(c *call) (merge.Plan, error) { return c.merger.Plan(ctx, id) })
}

// Merge merges a task's pull request, or leaves that to the forge.
func (e *Engine) Merge(ctx context.Context, id task.ID, request merge.Request) (ledger.Outcome, error) {
	if err := e.ports.MustBeUser(); err != nil {
		return ledger.Outcome{}, err
	}
	return e.onTask(ctx, id, func(c *call, _ task.Task) (task.Task, error) { return c.merger.Merge(ctx, id, request) })
}
