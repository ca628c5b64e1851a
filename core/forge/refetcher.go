package forge

import (
	"context"

	"pablo/core/task"
)

// Refetcher is a forge that can spare itself the middle of a long discussion.
type Refetcher interface {
	// Refetch is Fetch, given each pull request's discussion as it was last read, or nil. Only an edit of an
	// old comment may go unseen.
	Refetch(ctx context.Context, host task.Host, pulls []task.PullRef, known []*task.Discussion) ([]task.Result[task.PullRequest], error)
}
