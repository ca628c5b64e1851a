package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/ledger"
	"pablo/core/task"
)

func newApprove(a *app) *cobra.Command {
	return a.action(&cobra.Command{
		Use:   "approve [TASK]",
		Short: "Let pablo do what it has asked about",
		Long: `Says yes to what waits for consent: an action that [autonomy] has set to ask, or a
workflow that is held or was interrupted. "pablo show" says what that is.`,
		Example: "  pablo approve 3",
	}, answer(true))
}

func newDeny(a *app) *cobra.Command {
	return a.action(&cobra.Command{
		Use:     "deny [TASK]",
		Short:   "Refuse what pablo has asked about",
		Long:    `Says no to what waits for consent. The action is skipped, and a held workflow ends.`,
		Example: "  pablo deny 3",
	}, answer(false))
}

func answer(approve bool) func(*engine.Engine, context.Context, task.ID) (ledger.Outcome, error) {
	return func(e *engine.Engine, ctx context.Context, id task.ID) (ledger.Outcome, error) {
		return e.Answer(ctx, id, approve)
	}
}
