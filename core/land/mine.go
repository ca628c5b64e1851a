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
		var versions []workflow.Version
		for _, v := range commit.Versions {
			versions = append(versions, workflow.Version{Committer: workflow.Person(v.Committer), Committed: v.Committed, Patch: v.Patch, MadeHere: v.MadeHere})
		}
		if workflow.IsMine(t, user, workflow.Person(commit.Author), versions) {
			commits[i].Mine = true
		}
	}
	return err
}
