package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/ledger"
	"pablo/core/task"
)

func newMove(a *app) *cobra.Command {
	return a.onTaskWith(&cobra.Command{
		Use:   "move [TASK] STATE",
		Short: "Put a task in any state, with that state's entry effects",
		Long: `Overrides the poller. The state's entry effects run, so it may launch an agent or change
the pull request. "pablo states" lists the states and their effects.`,
		Example:           "  pablo move 3 needs-testing",
		ValidArgsFunction: a.completeEach(taskNames, stateNames),
	}, func(ctx context.Context, e *engine.Engine, id task.ID, state string) (ledger.Outcome, error) {
		return e.Move(ctx, id, task.State(state))
	})
}
