package github

import (
	"context"
	"errors"
	"time"

	"pablo/core/fault"
	"pablo/core/forge/asuser"
	"pablo/core/task"
)

var _ asuser.Speaker = (*Forge)(nil)

// longestWrite is the ten seconds after which GitHub ends a request, and time for its result to show.
const longestWrite = 12 * time.Second

// write sends one mutation, and tells a refusal from a failure that leaves its outcome open.
func write[R any](ctx context.Context, f *Forge, pull task.PullRequest, op operation, vars variables) (R, error) {
	reply, err := lookUpOne[item[R]](ctx, f.gh, pull.Ref.Repo.Host, numbered(pull.Ref.Repo, pull.Ref.Number), op, vars)
	_, limited := errors.AsType[*fault.RateLimitError](err)
	if why := causeOf(err); limited || why == forbidden || why == missing || why == rejected {
		err = &asuser.RefusedError{Err: err}
	}
	return reply.Item, err
}

// Comment adds to the pull request's conversation.
func (f *Forge) Comment(ctx context.Context, pull task.PullRequest, body string) error {
	_, err := write[struct{ Node identified }](ctx, f, pull, opComment, variables{"id": pull.NodeID, "body": body})
	return err
}

// Reply answers in a thread.
func (f *Forge) Reply(ctx context.Context, pull task.PullRequest, thread task.ThreadID, body string) (task.CommentID, error) {
	type comment struct {
		ID    task.CommentID
		State string
	}
	posted, err := write[comment](ctx, f, pull, opReply, variables{"id": thread, "body": body})
	if posted.State == unsentReview {
		err = asuser.ErrPending
	}
	return posted.ID, err
}

// Resolve resolves a thread.
func (f *Forge) Resolve(ctx context.Context, pull task.PullRequest, thread task.ThreadID) error {
	_, err := write[identified](ctx, f, pull, opResolve, variables{"id": thread})
	return err
}

// Review makes and submits a review in one request, so that a crash leaves no pending one behind.
func (f *Forge) Review(ctx context.Context, pull task.PullRequest, review asuser.Review) error {
	event := "COMMENT"
	switch review.Verdict {
	case task.ReviewApproved:
		event = "APPROVE"
	case task.ReviewChangesRequested:
		event = "REQUEST_CHANGES"
	default:
	}
	threads := make([]variables, len(review.Lines))
	for i, line := range review.Lines {
		threads[i] = variables{"path": line.Path, "line": line.Line, "side": "RIGHT", "body": line.Body}
		if line.OnBase {
			threads[i]["side"] = "LEFT"
		}
	}
	vars := variables{"id": pull.NodeID, "commit": review.Commit, "event": event, "body": review.Body, "threads": threads}
	_, err := write[identified](ctx, f, pull, opAddReview, vars)
	return err
}

// AwaitWrites waits until GitHub has finished, or given up on, the requests that were begun before.
func (f *Forge) AwaitWrites(ctx context.Context) error {
	return f.gh.AwaitWrites(ctx, longestWrite)
}
