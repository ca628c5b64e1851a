package demo

import (
	"context"

	"pablo/core/engine"
	"pablo/core/task"
)

// Routes has nothing to add in the story's clones, where each branch goes to origin under its own name.
func (g *quickGit) Routes(ctx context.Context, clone string, want task.Repo) (engine.Routes, error) {
	if g.forges[clone] == nil {
		return g.Client.Routes(ctx, clone, want)
	}
	remotes, err := g.Remotes(ctx, clone, want)
	return engine.Routes{Remotes: remotes}, err
}

// ReadChanges finds nothing to object to in what the story writes.
func (*pastGit) ReadChanges(context.Context, string, []engine.Change, func(engine.ChangedFile)) error {
	return nil
}
