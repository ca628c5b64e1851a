package query

import (
	"context"

	"pablo/core/task"
)

// Threads lists all that was written on the task's pull request as of the last poll, with the drafts.
// It asks the forge only if nothing is stored, as for an archived task.
func (q *Queries) Threads(ctx context.Context, t task.Task) ([]task.ThreadView, error) {
	talk, err := q.ledger.Discussion(t.ID)
	switch {
	case err != nil:
		return nil, err
	case talk == nil:
		return q.FreshThreads(ctx, t)
	}
	return q.withDrafts(t, *talk)
}

// FreshThreads is Threads as the forge has them now.
func (q *Queries) FreshThreads(ctx context.Context, t task.Task) ([]task.ThreadView, error) {
	if t.PR == nil {
		return nil, q.ledger.View(t).MustHavePull()
	}
	pull, err := q.observer.FetchPull(ctx, t.Project, t.PR.Ref)
	if err != nil {
		return nil, err
	}
	t.PR = new(pull.ReadAfter(*t.PR))
	return q.withDrafts(t, pull.Written())
}

// StoredThreads is Threads without the forge, so an archived task has none.
func (q *Queries) StoredThreads(id task.ID) ([]task.ThreadView, error) {
	talk, err := q.ledger.Discussion(id)
	if err != nil || talk == nil {
		return nil, err
	}
	t, err := q.ledger.Task(id)
	if err != nil {
		return nil, err
	}
	return q.withDrafts(t, *talk)
}

func (q *Queries) withDrafts(t task.Task, talk task.Discussion) ([]task.ThreadView, error) {
	drafts, err := q.ledger.Drafts(t.ID)
	return q.ledger.View(t).Threads(talk, drafts), err
}
