package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pablo/core/agent"
	"pablo/core/task"
)

// longestDiff is more than anyone reads in a pane.
const longestDiff = 512 << 10

// reading fetches something about one task that is too long to store. Only a person's asking leads here, never a poll.
func reading[T any](e *Engine, id task.ID, get func(*operation, task.Task) (T, error)) (T, error) {
	o, _ := e.look() // the last good settings will do
	t, err := o.task(id)
	if err != nil {
		var none T
		return none, err
	}
	return get(o, t)
}

// IssueText fetches the task's issue.
func (e *Engine) IssueText(ctx context.Context, id task.ID) (task.IssueText, error) {
	return reading(e, id, func(o *operation, t task.Task) (task.IssueText, error) {
		if t.Issue == nil {
			return task.IssueText{}, fmt.Errorf("task %d has no issue; `pablo link %d ISSUE` sets one", id, id)
		}
		return o.readIssue(ctx, t.Issue.Ref)
	})
}

// Discussion fetches what was written on the task's pull request.
func (e *Engine) Discussion(ctx context.Context, id task.ID) (task.Discussion, error) {
	return reading(e, id, func(o *operation, t task.Task) (task.Discussion, error) {
		if t.PR == nil {
			return task.Discussion{}, o.view(t).MustHavePull()
		}
		return o.discussion(ctx, t.PR.Ref)
	})
}

// Diff is the task's change against its base, cleaned and masked. Of a very long one it is the start.
func (e *Engine) Diff(ctx context.Context, id task.ID) (string, error) {
	return reading(e, id, func(o *operation, t task.Task) (string, error) {
		excerpt := agent.NewHeadExcerpter(longestDiff)
		masked := o.masker(t).PatchWriter(excerpt)
		err := errors.Join(o.writeDiff(ctx, t, masked), masked.Close())
		return strings.TrimRight(excerpt.String(), "\n"), err
	})
}
