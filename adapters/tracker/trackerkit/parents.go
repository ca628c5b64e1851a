package trackerkit

import (
	"errors"

	"pablo/core/fault"
	"pablo/core/task"
)

const mostParents = 8

// WithParents reads an issue and those above it. read also names the parent, or leaves its key empty.
func WithParents(ref task.IssueRef, read func(task.IssueRef) (issue task.IssueText, parent task.IssueRef, err error)) (task.IssueText, error) {
	issue, next, err := read(ref)
	for err == nil && next.Key != "" && len(issue.Parents) < mostParents {
		var parent task.IssueText
		parent, next, err = read(next)
		if errors.Is(err, fault.ErrNotFound) {
			return issue, nil // the work can go on without a parent that the user may not see
		}
		issue.Parents = append(issue.Parents, parent)
	}
	if err != nil {
		return task.IssueText{}, err
	}
	return issue, nil
}
