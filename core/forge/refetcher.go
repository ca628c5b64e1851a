package forge

import (
	"context"

	"pablo/core/task"
)

// Refetcher is a forge that can spare itself the middle of a long discussion, and many checks that are as they were.
type Refetcher interface {
	// Refetch is Fetch, given each pull request as it was last read, with its discussion, or nil. Only an edit of an
	// old comment may go unseen.
	Refetch(ctx context.Context, host task.Host, pulls []task.PullRef, known []*task.PullRequest) ([]task.Result[task.PullRequest], error)
}
