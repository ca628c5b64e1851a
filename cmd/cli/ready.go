package cli

import (
	"github.com/spf13/cobra"

	"pablo/core/engine"
)

func newReady(a *app) *cobra.Command {
	return a.action(&cobra.Command{
		Use:   "ready [TASK]",
		Short: "Mark the pull request ready for review as it is",
		Long: `For feedback that needed an answer and no new code, and for a draft that is held.
This round's approvals are kept, and the other reviewers are asked again.`,
		Example: "  pablo ready 3",
	}, (*engine.Engine).Ready)
}
