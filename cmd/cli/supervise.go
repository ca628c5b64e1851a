package cli

import (
	"context"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"pablo/adapters/supervisor"
	"pablo/core/engine"
	"pablo/core/task"
)

func newSupervise(a *app) *cobra.Command {
	return a.onRun(&cobra.Command{
		Use:     supervisor.Subcommand + " RUN",
		Short:   "Own a queued run until it ends; pablo starts this by itself",
		Example: "  pablo supervise 4",
		Hidden:  true,
	}, func(ctx context.Context, _ *engine.Engine, id task.RunID) error {
		// Several of these live for minutes, and hold next to nothing.
		debug.SetGCPercent(25)
		w, err := a.world()
		if err != nil {
			return err
		}
		var echo io.Writer
		if isTerminal(a.out) {
			echo = a.out
		}
		return w.unattended().Supervise(ctx, id, echo)
	})
}
