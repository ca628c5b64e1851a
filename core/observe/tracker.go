package observe

import (
	"context"
	"errors"
	"fmt"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/tracker"
)

// issueQuery is one task's part in the asking of a tracker. The task may move on before the answer comes.
type issueQuery struct {
	seen   *Observation
	task   *task.Task
	answer *task.Issue
}

func (q issueQuery) deliver() {
	if now := q.seen.Task.Issue; q.answer != nil && !q.seen.Overtaken && now != nil && now.Ref == q.task.Issue.Ref {
		q.seen.Issue, q.seen.Pass.IssueKnown, q.seen.Due = q.answer, true, true
	}
}

func watchIssue(s lifecycle.TaskView) tracker.Watch {
	known := s.Task().Issue
	return tracker.Watch{
		Ref: known.Ref, Since: s.SignalsSince(), Known: known,
		Reread: known.CommentFilter != s.Rules.QA.FailedComment, Statuses: s.Rules.Statuses(),
	}
}

func (o *Observer) askTracker(ctx context.Context, queries []issueQuery) (missed, error) {
	watches := make([]tracker.Watch, len(queries))
	for i, query := range queries {
		watches[i] = watchIssue(o.ledger.View(*query.task))
	}
	observed, err := o.trackers[watches[0].Ref.Tracker].Observe(ctx, watches)
	misses := missed{}
	for i := range observed {
		result, t := &observed[i], queries[i].task
		switch {
		case result.Err == nil:
			result.Value = MaskIssue(result.Value)
			queries[i].answer = &result.Value
		case t.Open():
			if errors.Is(result.Err, fault.ErrNotFound) {
				result.Err = fmt.Errorf("%w; if it has moved, `pablo link %d ISSUE`", result.Err, t.ID)
			}
			misses[task.SourceName(fmt.Sprintf("issue %s of task %d", t.Label(), t.ID))] = result.Err
		}
	}
	return misses, err
}
