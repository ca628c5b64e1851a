package simulation

import (
	"context"

	"pablo/core/task"
)

func (g simGit) Unpushed(ctx context.Context, dir string, tip, head task.SHA) (int, error) {
	commits, err := g.Commits(ctx, dir, tip, head)
	return len(commits), err
}
