package engine

import (
	"context"

	"pablo/core/command"
	"pablo/core/task"
)

// Surroundings is what a command of the user's needs to run for a task.
func (e *Engine) Surroundings(ctx context.Context, id task.ID) (command.Surroundings, error) {
	return inWorktree(ctx, e, func(c *call) (command.Surroundings, error) { return c.commands.Surroundings(ctx, id) })
}

// InboxText fetches an issue that has no task yet.
func (e *Engine) InboxText(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	c, _ := e.open() // the last good settings will do
	return c.queries.InboxText(ctx, ref)
}
