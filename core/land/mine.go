package land

import (
	"context"

	"pablo/core/git"
	"pablo/core/task"
	"pablo/core/workflow"
)

// MarkMine marks the commits that are the user's own to drop. It knows the user as sync does.
func (b *Branches) MarkMine(ctx context.Context, t task.Task, commits []git.Replaced) error {
	if len(commits) == 0 {
		return nil
	}
	user, err := b.git.Identities(ctx, t.Worktree)
	for i, commit := range commits {
		if workflow.IsMine(t, user, commit.Author, commit.Versions) {
			commits[i].Mine = true
		}
	}
	return err
}
