package cli

import (
	"github.com/spf13/cobra"

	"pablo/core/engine"
)

func newRerun(a *app) *cobra.Command {
	return a.action(&cobra.Command{
		Use:        "rerun [TASK]",
		SuggestFor: []string{"retry"},
		Short:      "Run the failed and cancelled checks again",
		Example:    "  pablo rerun 3",
	}, (*engine.Engine).Rerun)
}
