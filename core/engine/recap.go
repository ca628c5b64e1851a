package engine

import (
	"time"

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

// MarkPresent notes that the user is at a cockpit, and says since when they have been away, if they have.
func (e *Engine) MarkPresent() (awaySince time.Time, _ error) {
	c, err := e.openToChange()
	if err != nil {
		return awaySince, err
	}
	err = c.ledger.ChangeShared(func(shared *task.Shared) {
		awaySince, shared.Present = shared.AwaySince(c.ledger.Now()), c.ledger.Now()
	})
	return awaySince, err
}
