// Package asuser declares what a forge does in the user's own name, and only at their command. None of it is part of
// forge.Forge, so polls, effects and workflows have nothing to call, and .golangci.yml keeps them from importing it.
package asuser

import (
	"context"
	"errors"

	"pablo/core/task"
)

// Speaker writes on pull requests. A forge that cannot is no Speaker.
//
// Each method makes one attempt and never repeats it. An error that is not a *RefusedError
// leaves it open whether the words were posted.
type Speaker interface {
	// Comment adds to the pull request's conversation.
	Comment(ctx context.Context, pull task.PullRequest, body string) error
	// Reply answers in a thread. It returns the comment's id, perhaps with ErrPending.
	Reply(ctx context.Context, pull task.PullRequest, thread task.ThreadID, body string) (task.CommentID, error)
	// Resolve is safe to repeat.
	Resolve(ctx context.Context, pull task.PullRequest, thread task.ThreadID) error
	// Review submits all of a review, or none of it.
	Review(ctx context.Context, pull task.PullRequest, review Review) error
	// AwaitWrites returns once each write that was begun before, by any process, shows in a fetch or never will.
	AwaitWrites(ctx context.Context) error
}

// Review is one to submit.
type Review struct {
	// Commit is what was reviewed, and where the lines are counted.
	Commit  task.SHA
	Verdict task.ReviewState
	Body    string
	Lines   []LineComment
}

// LineComment begins a thread on a line of the new version of a file, or with OnBase, on one that is removed.
type LineComment struct {
	Path   string
	Line   int
	OnBase bool
	Body   string
}

// ErrPending is for a reply that the forge has put in a review which the user has begun there. Nobody else sees it yet.
var ErrPending = errors.New("the forge has added the reply to your pending review")
