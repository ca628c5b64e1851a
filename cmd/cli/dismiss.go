package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/task"
)

func newDismiss(a *app) *cobra.Command {
	return a.onTask(&cobra.Command{
		Use:     "dismiss [TASK]",
		Short:   "Hide the task's flags until their evidence changes",
		Example: "  pablo dismiss 3",
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		outcome, err := e.Dismiss(ctx, t.ID)
		if err == nil && len(outcome.Events) == 0 {
			a.print(fmt.Sprintf("%s has no flag", task.Spoken(e.NameOf(t))))
		}
		return a.printOutcome(outcome, err)
	})
}
