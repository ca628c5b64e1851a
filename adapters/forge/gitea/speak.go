package gitea

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge"
	"pablo/core/forge/asuser"
	"pablo/core/task"
)

var _ asuser.Speaker = (*Forge)(nil)

const (
	// longestWrite is how long a server is given to finish a comment whose sender has gone.
	longestWrite = 10 * time.Second
	// resolvesSince is the minor version of the first Gitea whose API resolves a thread.
	resolvesSince = 26
)

// say posts words, and returns their id.
func (f *Forge) say(ctx context.Context, pull task.PullRef, path, body string) (task.CommentID, error) {
	res, err := f.tea.change(ctx, pull.Repo, request{method: "POST", path: path, fields: fields{"body": body}})
	if err != nil {
		return "", forgekit.Refused(err)
	}
	var posted struct{ ID int64 }
	if json.Unmarshal(res.Body.Bytes(), &posted) != nil || posted.ID == 0 {
		return "", cli.Garbled(pull.Repo.Host, res.Body.String())
	}
	return task.CommentID(id(posted.ID)), nil
}

func commentsPath(number int) string { return fmt.Sprintf("/issues/%d/comments", number) }

// Comment adds to the pull request's conversation.
func (f *Forge) Comment(ctx context.Context, pull task.PullRequest, body string) error {
	_, err := f.say(ctx, pull.Ref, commentsPath(pull.Ref.Number), body)
	return err
}

// Reply answers in the thread since Gitea 1.27, and before that in the conversation.
func (f *Forge) Reply(ctx context.Context, pull task.PullRequest, thread task.ThreadID, body string) (task.CommentID, error) {
	threads := pull.Written().Threads
	i := slices.IndexFunc(threads, func(t task.Thread) bool { return t.ID == thread })
	if i < 0 {
		return "", forgekit.Refused(forgekit.Unsent(fmt.Errorf("the thread is no longer on %s", pull.URL)))
	}
	if !isFolded(thread) {
		posted, err := f.say(ctx, pull.Ref, fmt.Sprintf("%s/comments/%s/replies", pullPath(pull.Ref.Number), thread), body)
		if !errors.Is(err, errNoRoute) {
			return posted, err
		}
	}
	return f.say(ctx, pull.Ref, commentsPath(pull.Ref.Number), foldReply(pull, threads[i], body))
}

// unresolvable says why a thread cannot be resolved on a server with no route for that.
func unresolvable(pullURL string, thread task.ThreadID) string {
	if isFolded(thread) {
		return "it is part of a review's text, which nobody can resolve"
	}
	return fmt.Sprintf("the API cannot before Gitea 1.26; a reply settles it, or resolve it at %s#issuecomment-%s", pullURL, thread)
}

// declareUnresolvable keeps drafts and dialogs from promising what Resolve would refuse.
// Where the server does not tell its version, Resolve finds out.
func (f *Forge) declareUnresolvable(ctx context.Context, host task.Host, pullURL string, threads []task.Thread) error {
	if len(threads) == 0 {
		return nil
	}
	server, err := remembered[struct{ Version string }](ctx, f.tea, host, "version")
	if err != nil && !outOfReach(err) {
		return err
	}
	// Forgejo counts its own versions from 7, and is simply tried.
	var minor int
	_, unknown := fmt.Sscanf(server.Version, "1.%d", &minor)
	for i, thread := range threads {
		if isFolded(thread.ID) || unknown == nil && minor < resolvesSince {
			threads[i].Unresolvable = unresolvable(pullURL, thread.ID)
		}
	}
	return nil
}

// Resolve works since Gitea 1.26.
func (f *Forge) Resolve(ctx context.Context, pull task.PullRequest, thread task.ThreadID) error {
	if isFolded(thread) {
		return &forge.CannotError{Reason: unresolvable(pull.URL, thread)}
	}
	_, err := f.tea.change(ctx, pull.Ref.Repo, request{method: "POST", path: fmt.Sprintf("/pulls/comments/%s/resolve", thread)})
	if errors.Is(err, errNoRoute) {
		return &forge.CannotError{Reason: unresolvable(pull.URL, thread)}
	}
	return forgekit.Refused(err)
}

// Review submits a review in one request. The comments on lines go in its text if tea cannot send a list of them,
// or if it requests changes and has no other text, which the server insists on.
func (f *Forge) Review(ctx context.Context, pull task.PullRequest, review asuser.Review) error {
	// The server would submit a pending review along with this one, and would leave one behind on refusing it as closed.
	switch {
	case pull.Written().PendingReview:
		return forgekit.Refused(forgekit.Unsent(fmt.Errorf("you have begun a review at %s; submit or discard it first", pull.URL)))
	case pull.State != task.PullOpen && review.Verdict != task.ReviewCommented:
		return forgekit.Refused(forgekit.Unsent(fmt.Errorf("%s is %s, and takes no verdict", pull.Ref, pull.State)))
	}
	event := commented
	switch review.Verdict {
	case task.ReviewApproved:
		event = approved
	case task.ReviewChangesRequested:
		event = changesRequested
	default:
	}
	path := pullPath(pull.Ref.Number) + "/reviews"
	if len(review.Lines) > 0 && (event != changesRequested || strings.TrimSpace(review.Body) != "") {
		comments := make([]fields, len(review.Lines))
		for i, line := range review.Lines {
			position := "new_position"
			if line.OnBase {
				position = "old_position"
			}
			comments[i] = fields{"path": line.Path, position: line.Line, "body": line.Body}
		}
		body := fields{"event": event, "commit_id": review.Commit, "body": review.Body, "comments": comments}
		if _, err := f.tea.change(ctx, pull.Ref.Repo, request{method: "POST", path: path, nested: body}); !errors.Is(err, errNoData) {
			return forgekit.Refused(err)
		}
	}
	_, err := f.tea.change(ctx, pull.Ref.Repo, request{method: "POST", path: path, fields: fields{"event": event, "commit_id": review.Commit, "body": foldLines(pull, review)}})
	return forgekit.Refused(err)
}

// AwaitWrites waits until the server has finished, or given up on, the requests that were begun before.
func (f *Forge) AwaitWrites(ctx context.Context) error {
	return f.tea.AwaitWrites(ctx, longestWrite)
}
