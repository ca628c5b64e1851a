package cli

import (
	"context"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"pablo/adapters/machine/supervisor"
	"pablo/core/engine"
	"pablo/core/task"
)

func newSupervise(a *app) *cobra.Command {
	var envFile string
	cmd := a.onRun(&cobra.Command{
		Use:     supervisor.Subcommand + " RUN",
		Short:   "Own a queued run until it ends; pablo starts this by itself",
		Example: "  pablo supervise 4",
		Hidden:  true,
		PreRunE: func(*cobra.Command, []string) error {
			if envFile == "" {
				return nil
			}
			return supervisor.TakeEnv(envFile)
		},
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
	cmd.Flags().StringVar(&envFile, supervisor.EnvFlag, "", "take the environment from this `file`, and delete it")
	return cmd
}
