package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/task"
)

func newPath(a *app) *cobra.Command {
	return a.onTask(&cobra.Command{
		Use:        "path [TASK]",
		SuggestFor: []string{"cd", "checkout", "switch"},
		Short:      "Print the task's worktree, making it if need be",
		Example:    `  cd "$(pablo path 3)"`,
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		path, err := e.Worktree(ctx, t.ID)
		if err == nil {
			a.print(path)
		}
		return err
	})
}
