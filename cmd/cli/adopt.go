package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"pablo/core/engine"
)

func newAdopt(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "adopt PR|BRANCH",
		Short: "Make tasks of pull requests that you have open",
		Long: `Puts existing work on the board, in the state that it is really in. Nothing changes
on the forge, and no agent starts, until something new happens.`,
		Example: `  pablo adopt --all
  pablo adopt 31
  pablo adopt fix-login`,
		Args:              needs(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if all == (len(args) == 1) {
				return usagef("name one pull request or branch, or give --all")
			}
			a.progress("asking the forge")
			if all {
				outcome, err := e.Adopt(ctx, engine.AdoptRequest{All: true, Where: a.where()})
				if err == nil && !slices.ContainsFunc(outcome.Events, func(event engine.Event) bool { return event.Task != 0 }) {
					a.print("you have no open pull request that is not a task already")
				}
				return a.tell(outcome, err)
			}
			outcome, err := a.inProject(ctx, func(where engine.Where) (engine.Outcome, error) {
				return e.Adopt(ctx, engine.AdoptRequest{Text: args[0], Where: where})
			})
			if err := a.tell(outcome, err); err != nil {
				return err
			}
			a.print(introduce(outcome))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "adopt every open pull request of yours in the projects")
	return cmd
}
