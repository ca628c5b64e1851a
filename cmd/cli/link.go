package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/ledger"
	"pablo/core/task"
)

func newLink(a *app) *cobra.Command {
	return a.onTaskWith(&cobra.Command{
		Use:   "link [TASK] ISSUE",
		Short: "Set the task's issue",
		Long: `Sets or corrects the issue whose labels, comments and status pablo watches for the task.
ISSUE is its URL or key.`,
		Example:           "  pablo link 3 https://github.com/acme/app/issues/12",
		ValidArgsFunction: a.completeEach(taskNames),
	}, func(ctx context.Context, e *engine.Engine, id task.ID, issue string) (ledger.Outcome, error) {
		return e.Link(ctx, id, issue)
	})
}
