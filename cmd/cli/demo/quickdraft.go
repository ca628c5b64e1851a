package demo

import (
	"context"

	"pablo/core/git"
	"pablo/core/task"
)

// Routes has nothing to add in the story's clones, where each branch goes to origin under its own name.
func (g *quickGit) Routes(ctx context.Context, clone string, want task.Repo) (git.Routes, error) {
	if g.forges[clone] == nil {
		return g.Client.Routes(ctx, clone, want)
	}
	remotes, err := g.Remotes(ctx, clone, want)
	return git.Routes{Remotes: remotes}, err
}

// ReadChanges finds nothing to object to in what the story writes.
func (*pastGit) ReadChanges(context.Context, string, []git.Change, func(git.ChangedFile)) error {
	return nil
}
