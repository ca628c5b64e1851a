package engine

import (
	"pablo/core/query"
	"pablo/core/recap"
	"pablo/core/task"
)

// Digest tells what has happened, and what waits.
func (e *Engine) Digest(project task.Project, since recap.Since) (recap.Digest, error) {
	return forScreen(e, project, func(q *query.Queries) (recap.Digest, error) { return q.Digest(project, since) })
}

// Stats adds up what has happened.
func (e *Engine) Stats(project task.Project, since recap.Since) (recap.Stats, error) {
	return forScreen(e, project, func(q *query.Queries) (recap.Stats, error) { return q.Stats(project, since) })
}

// MarkPresent notes that the user is at a cockpit, so that the next one knows how long they were away.
func (e *Engine) MarkPresent() error {
	c, err := e.openToChange()
	if err != nil {
		return err
	}
	return c.ledger.ChangeShared(func(shared *task.Shared) { shared.Present = c.ledger.Now() })
}
