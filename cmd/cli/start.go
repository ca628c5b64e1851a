package cli

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/task"
	"pablo/core/text"
)

func newStart(a *app) *cobra.Command {
	var branch, base string
	var asJSON bool
	cmd := &cobra.Command{
		Use:        "start ISSUE|TEXT",
		SuggestFor: []string{"new", "create", "add"},
		Aliases:    []string{"task:start"},
		Short:      "Make a task, with its branch and worktree",
		Long: `Makes a task from an issue's URL or key, or from a few words for work with no issue.
It branches from the fresh base, makes a worktree, copies the project's files in,
runs its setup and launches the task analyst. Your own checkout is not touched.
An issue that has an open task gives that task, as does repeating a start that
was cut off.`,
		Example: `  pablo start https://github.com/acme/app/issues/12
  pablo start 12
  pablo start shop#12    # from any folder
  pablo start "Tidy the changelog" --branch tidy`,
		Args:              needs(1, math.MaxInt),
		ValidArgsFunction: a.completeEach(inboxNames(false)),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			a.progress("fetching and making the worktree")
			outcome, err := a.inProject(ctx, func(where lookup.Where) (ledger.Outcome, error) {
				return e.Start(ctx, intake.StartRequest{Text: strings.Join(args, " "), Branch: task.Branch(branch), Base: task.Branch(base), Where: where})
			})
			if asJSON && err == nil {
				a.warn(outcome.Warnings)
				detail, err := e.Detail(ctx, outcome.Task.ID)
				if err != nil {
					return err
				}
				return printJSON(a, newTaskJSON(detail.Card))
			}
			if err := a.printOutcome(outcome, err); err != nil {
				return err
			}
			a.print(describeTask(e, outcome))
			a.hint("`cd \"$(pablo path %d)\"` goes there, and `pablo draft -m MESSAGE` then hands the work over", outcome.Task.ID)
			return nil
		}),
	}
	cmd.Flags().StringVar(&branch, "branch", "", "name the `branch` yourself")
	cmd.Flags().StringVar(&base, "base", "", "start from this `branch`, or stack on this task, instead of the project's base")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the task as JSON")
	completeFlag(cmd, "base", a.completeTasks)
	return cmd
}

// describeTask says which task a start or an adoption has led to.
func describeTask(e *engine.Engine, outcome ledger.Outcome) string {
	t, name := outcome.Task, task.Spoken(e.NameOf(outcome.Task))
	lead := fmt.Sprintf("%s is there already (%s)", name, e.StateName(t))
	for _, event := range outcome.Events {
		if event.Transition != nil {
			lead = name
		}
	}
	lines := fmt.Sprintf("%s: %s\n  branch    %s", lead, t.Title, t.Branch)
	if t.Worktree != "" {
		lines += "\n  worktree  " + t.Worktree
	}
	return text.Clean(lines)
}
