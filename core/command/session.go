package command

import (
	"context"
	"fmt"
	"slices"

	"pablo/core/queue"
	"pablo/core/task"
)

// Session reopens the task's latest session in its worktree. With none to reopen, it starts the harness there.
func (c *Commands) Session(ctx context.Context, id task.ID) (Session, error) {
	t, err := c.worktrees.Open(ctx, id)
	if err != nil {
		return Session{}, err
	}
	listed, err := c.ledger.RunsOf(id)
	if err != nil {
		return Session{}, err
	}
	agents := c.ledger.Project(t).Agents
	profile, session, dir := agents.Default, task.Session(""), t.Worktree
	// A session cannot be taken to another folder.
	for _, run := range slices.Backward(listed) {
		if used, known := agents.Profiles[run.Name]; known && run.Session != "" && t.WorksIn(run.Dir) && run.Name != task.CommitWriter {
			profile, session, dir = used, run.Session, run.Dir
			profile.Harness = run.Harness
			break
		}
	}
	harness, known := c.queue.HarnessNamed(profile.Harness)
	if !known {
		return Session{}, fmt.Errorf("there is no session, since %w; `pablo path %d` prints the worktree", queue.ErrAgentsOff, id)
	}
	words := harness.Reopen(profile, dir, session)
	return Session{Dir: dir, Words: words, Line: c.shell.Line(dir, words)}, nil
}
