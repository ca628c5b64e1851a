package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/task"
)

func newLogs(a *app) *cobra.Command {
	var follow bool
	cmd := a.onRun(&cobra.Command{
		Use:     "logs RUN",
		Short:   "Print a run's log",
		Example: "  pablo logs 4 -f",
	}, func(ctx context.Context, e *engine.Engine, id task.RunID) error {
		return e.Log(ctx, id, follow, a.out)
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the run has ended")
	return cmd
}
