package engine

import (
	"context"

	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/task"
)

// Review makes the task of reviewing somebody else's pull request, or brings it up to the head.
func (e *Engine) Review(ctx context.Context, request intake.ReviewRequest) (ledger.Outcome, error) {
	return e.act(ctx, always, func(c *call) (task.Task, error) { return c.intake.Review(ctx, request) })
}

// LookAt notes that the user has read a reviewer's task at a commit, so that their review is of that.
func (e *Engine) LookAt(id task.ID, commit task.SHA) error {
	c, err := e.openToChange()
	if err != nil {
		return err
	}
	return c.ledger.Record(id, func(s *lifecycle.Step) { s.LookAt(commit) })
}

// Change reads a range of a task's code.
func (e *Engine) Change(ctx context.Context, id task.ID, within query.Range, early func(query.Change)) (query.Change, error) {
	return fetch(ctx, e, id, func(q *query.Queries, ctx context.Context, t task.Task) (query.Change, error) {
		return q.Change(ctx, t, within, early)
	})
}

// FetchBase reports whether the commit that a task's Change is measured from was out of date.
func (e *Engine) FetchBase(ctx context.Context, id task.ID) (bool, error) {
	return fetch(ctx, e, id, (*query.Queries).FetchBase)
}
