package query

import (
	"context"
	"fmt"

	"pablo/core/task"
)

// longestDiff is more than anyone reads in a pane.
const longestDiff = 512 << 10

// IssueText fetches the task's issue.
func (q *Queries) IssueText(ctx context.Context, t task.Task) (task.IssueText, error) {
	if t.Issue == nil {
		return task.IssueText{}, fmt.Errorf("%s has no issue; `pablo link %d ISSUE` sets one", q.ledger.Spoken(t), t.ID)
	}
	return q.observer.ReadIssue(ctx, t.Issue.Ref)
}

// InboxText fetches an issue that has no task yet.
func (q *Queries) InboxText(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	return q.observer.ReadIssue(ctx, ref)
}

// Discussion fetches what was written on the task's pull request.
func (q *Queries) Discussion(ctx context.Context, t task.Task) (task.Discussion, error) {
	if t.PR == nil {
		return task.Discussion{}, q.ledger.View(t).MustHavePull()
	}
	return q.observer.Discussion(ctx, t.Project, t.PR.Ref)
}
