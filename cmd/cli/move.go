package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/task"
)

func newMove(a *app) *cobra.Command {
	return a.onTask(&cobra.Command{
		Use:               "move TASK STATE",
		Short:             "Put a task in any state, with that state's entry effects",
		Example:           "  pablo move 3 needs-testing",
		Args:              needs(2, 2),
		ValidArgsFunction: a.completeEach(taskNames, stateNames),
	}, func(ctx context.Context, e *engine.Engine, t task.Task, rest []string) error {
		return a.tell(e.Move(ctx, t.ID, task.State(rest[0])))
	})
}
