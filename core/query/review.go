package query

import (
	"context"
	"errors"
	"strings"

	"pablo/core/agent"
	"pablo/core/checkout"
	"pablo/core/task"
)

// ReviewDiff is a pull request as its reviewer's worktree has it. The patches are cleaned and masked, and of a very long one it is the start.
type ReviewDiff struct {
	Commit task.SHA
	Whole  string
	// Since is the commit of the user's last review, if that can be compared with Commit, and Changes what has changed from it.
	Since   task.SHA
	Changes string
}

// ReviewDiff reads a reviewer's task from git.
func (q *Queries) ReviewDiff(ctx context.Context, t task.Task) (diff ReviewDiff, err error) {
	if err := q.ledger.View(t).MustBeReview(); err != nil {
		return diff, err
	}
	diff.Commit = t.Reviewing.Head
	diff.Whole, err = q.Diff(ctx, t)
	since := t.Reviewing.Since()
	if err != nil || since == "" {
		return diff, err
	}
	excerpt := agent.NewHeadExcerpter(longestDiff)
	masked := q.checkouts.Masker(t).PatchWriter(excerpt)
	err = errors.Join(q.checkouts.WriteChanges(ctx, t, since, diff.Commit, masked), masked.Close())
	if errors.Is(err, checkout.ErrCommitGone) {
		return diff, nil
	}
	diff.Since, diff.Changes = since, strings.TrimRight(excerpt.String(), "\n")
	return diff, err
}
