package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/task"
)

func newLogs(a *app) *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:   "logs [RUN]",
		Short: "Print a run's log",
		Long:  "Prints what a run has said and done. With no RUN it is the last that `pablo runs` lists.",
		Example: `  pablo logs 4
  pablo logs -f`,
		Args:              needs(0, 1),
		ValidArgsFunction: a.completeEach(activeRuns),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			id, err := a.runOrLatest(ctx, e, args)
			if err != nil {
				return err
			}
			return e.Log(ctx, id, follow, a.out)
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the run has ended")
	return cmd
}

func (a *app) runOrLatest(ctx context.Context, e *engine.Engine, args []string) (task.RunID, error) {
	if len(args) > 0 {
		return a.runNamed(ctx, e, args[0])
	}
	runs, err := a.runsOf(ctx, e, nil, false)
	if err != nil {
		return 0, err
	}
	if len(runs) == 0 {
		return 0, fault.Usagef("there is no run here to take; name one that `pablo runs --all` lists")
	}
	latest := runs[len(runs)-1]
	a.say(fmt.Sprintf("run %d: %s of %s, %s", latest.ID, latest.Name, task.Spoken(latest.TaskName), latest.Status))
	return latest.ID, nil
}
