package gitlab

import (
	"context"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge/asuser"
	"pablo/core/task"
)

var _ asuser.Speaker = (*Forge)(nil)

// longestWrite is the minute after which GitLab ends a request, and time for its result to show.
const longestWrite = 62 * time.Second

// Comment adds to the merge request's conversation.
func (f *Forge) Comment(ctx context.Context, pull task.PullRequest, body string) error {
	err := f.do(ctx, pull.Ref.Repo, "POST", mergeRequestPath(pull.Ref, "/notes"), object{"body": asText(body)})
	return forgekit.Refused(forgekit.About(nameOf(pull.Ref), err))
}

func threadPath(pull task.PullRef, thread task.ThreadID) string {
	return mergeRequestPath(pull, "/discussions/"+segment(string(thread)))
}

// Reply answers in a thread.
func (f *Forge) Reply(ctx context.Context, pull task.PullRequest, thread task.ThreadID, body string) (task.CommentID, error) {
	posted, err := send[struct{ ID int64 }](ctx, f.client, pull.Ref.Repo, "POST", threadPath(pull.Ref, thread)+"/notes", object{"body": asText(body)})
	if err != nil {
		return "", forgekit.Refused(forgekit.About(nameOf(pull.Ref), err))
	}
	return task.CommentID(itoa(posted.ID)), nil
}

// Resolve resolves a thread.
func (f *Forge) Resolve(ctx context.Context, pull task.PullRequest, thread task.ThreadID) error {
	return forgekit.Refused(forgekit.About(nameOf(pull.Ref), f.do(ctx, pull.Ref.Repo, "PUT", threadPath(pull.Ref, thread), object{"resolved": true})))
}

// AwaitWrites waits until GitLab has finished, or given up on, the requests that were begun before.
func (f *Forge) AwaitWrites(ctx context.Context) error {
	return f.Options.AwaitWrites(ctx, longestWrite)
}
