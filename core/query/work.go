package query

import (
	"context"
	"io"

	"pablo/core/task"
)

// WorkSoFar is what a run that has yet to end has changed in its scratch worktree, cleaned and masked. Of any other run it is empty.
func (q *Queries) WorkSoFar(ctx context.Context, id task.RunID) (string, error) {
	run, err := q.ledger.Run(id)
	if err != nil || !run.Status.Active() {
		return "", err
	}
	t, err := q.ledger.Task(run.Task)
	if err != nil {
		return "", err
	}
	return q.patch(t, longestDiff, io.Discard, func(w io.Writer) error { return q.checkouts.WriteWork(ctx, t, run, w) })
}
