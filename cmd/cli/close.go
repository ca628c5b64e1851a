package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/task"
)

func newClose(a *app) *cobra.Command {
	var force bool
	cmd := a.onTask(&cobra.Command{
		Use:        "close [TASK]",
		SuggestFor: []string{"rm", "remove", "delete", "drop", "done"},
		Short:      "Drop a task",
		Long: `Stops the task's agents, runs the project's teardown, and removes the worktree and
branch that pablo made, unless that would lose work: then both are kept, and the task
stays listed with the reason. Ignored files such as a .env are set aside: see "pablo saved".
Its pull request is left as it is.`,
		Example: `  pablo close 3
  pablo close 3 --force`,
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		outcome, err := e.Close(ctx, t.ID, force)
		if err == nil && len(outcome.Events) == 0 {
			result := fmt.Sprintf("%s is closed", task.Spoken(e.NameOf(t)))
			if kept := outcome.Task.Ending.Kept; kept != "" {
				result += ", and pablo has kept " + kept
			}
			a.print(result)
		}
		return a.printOutcome(outcome, err)
	})
	cmd.Flags().BoolVar(&force, "force", false, "save unsaved work under a git ref, then remove the worktree")
	return cmd
}
