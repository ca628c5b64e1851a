package query

import (
	"context"
	"errors"
	"strings"

	"pablo/core/agent"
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
	excerpt := agent.NewHeadExcerpter(longestDiff)
	masked := q.checkouts.Masker(t).PatchWriter(excerpt)
	err = errors.Join(q.checkouts.WriteWork(ctx, t, run, masked), masked.Close())
	return strings.TrimRight(excerpt.String(), "\n"), err
}
