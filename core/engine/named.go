package engine

import (
	"context"

	"pablo/core/query"
	"pablo/core/task"
)

// Named is Resolve for a screen: it asks no forge, and goes on despite a mistake in the configuration.
func (e *Engine) Named(ctx context.Context, name string, project task.Project) (task.Task, error) {
	return forScreen(e, project, func(q *query.Queries) (task.Task, error) { return q.Named(ctx, name, project) })
}

// StoredThreads lists a task's threads as of the last poll.
func (e *Engine) StoredThreads(id task.ID) ([]task.ThreadView, error) {
	return forScreen(e, "", func(q *query.Queries) ([]task.ThreadView, error) { return q.StoredThreads(id) })
}

// StateName is what the screen calls a task's state.
func (e *Engine) StateName(t task.Task) string {
	c, _ := e.open() // the last good settings will do
	return c.ledger.View(t).StateName()
}
