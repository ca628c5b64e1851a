package asuser

import (
	"context"

	"pablo/core/task"
)

// Merger merges pull requests. A forge that cannot is no Merger.
type Merger interface {
	// MergeOptions says how a pull request can be merged. A forge without auto-merge or a queue leaves them unset.
	MergeOptions(ctx context.Context, pull task.PullRequest) (task.MergeOptions, error)
	// Merge merges, or with merge.Auto leaves that to the forge, and returns the pull request as it is afterwards.
	// It makes one attempt, which the forge refuses if the head is not merge.Head. An error that is not
	// a *RefusedError leaves it open whether the forge has acted.
	Merge(ctx context.Context, pull task.PullRequest, merge task.Merge) (task.PullRequest, error)
}
