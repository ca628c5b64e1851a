package effect

import (
	"context"
	"fmt"

	"pablo/core/machine"
	"pablo/core/task"
)

// followHead stays queued while the user's edits keep the worktree behind, so that it follows once they are out of the way.
func (e *Runner) followHead(ctx context.Context, t task.Task) (result, error) {
	t, err := e.worktrees.FollowHead(ctx, t)
	return result{later: t.Reviewing.Stuck != ""}, err
}

// AlertOfRequest notifies the user that their review is asked for, and returns what it has sent.
func (e *Runner) AlertOfRequest(ctx context.Context, request task.ReviewRequest) (machine.Alert, error) {
	pull := request.Pull
	alert := machine.Alert{Title: fmt.Sprintf("%s%s: %s", request.Project, pull.Ref, pull.Title), Text: fmt.Sprintf("%s asks for your review", pull.Author)}
	return alert, e.notifier.Notify(ctx, e.ledger.Settings.Notify, alert)
}
