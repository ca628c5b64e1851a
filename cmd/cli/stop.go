package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/task"
)

func newStop(a *app) *cobra.Command {
	return a.onRun(&cobra.Command{
		Use:        "stop RUN",
		SuggestFor: []string{"kill", "cancel"},
		Short:      "End a run, with every process that it has started",
		Example:    "  pablo stop 4",
	}, func(ctx context.Context, e *engine.Engine, id task.RunID) error {
		a.progress("stopping it")
		run, err := e.StopRun(ctx, id)
		if err == nil {
			result := fmt.Sprintf("run %d (%s): %s", run.ID, run.Name, run.Status)
			if run.Status != task.RunStopped {
				result += "; there was nothing to stop"
			}
			a.print(result)
		}
		return err
	})
}
