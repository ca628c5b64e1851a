package command

import (
	"context"
	"strconv"

	"pablo/core/task"
)

// Surroundings are where a command of the user's runs, and what it learns of its task.
type Surroundings struct {
	Dir string
	// Env holds NAME=value pairs.
	Env []string
}

// Surroundings makes the task's worktree if it has none. What the task lacks is set empty, so that nothing is inherited.
func (c *Commands) Surroundings(ctx context.Context, id task.ID) (Surroundings, error) {
	t, err := c.worktrees.Open(ctx, id)
	if err != nil {
		return Surroundings{}, err
	}
	var issue, issueURL, pull, pullURL string
	if t.Issue != nil {
		issue, issueURL = string(t.Issue.Ref.Key), t.Issue.URL
	}
	if t.PR != nil {
		pull, pullURL = strconv.Itoa(t.PR.Ref.Number), t.PR.URL
	}
	return Surroundings{t.Worktree, append(c.checkouts.Env(t),
		"PABLO_BY=user", "PABLO_PROJECT="+string(t.Project), "PABLO_TITLE="+t.Title, "PABLO_STATE="+string(t.State), "PABLO_BASE="+string(t.Base),
		"PABLO_ISSUE="+issue, "PABLO_ISSUE_URL="+issueURL, "PABLO_PR="+pull, "PABLO_PR_URL="+pullURL,
	)}, nil
}
