package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"pablo/core/command"
	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/workflow/scope"
)

func newBrief(a *app) *cobra.Command {
	var request command.BriefRequest
	cmd := a.onTask(&cobra.Command{
		Use:   "brief [TASK]",
		Short: "Print what a builder would be told about a task's files",
		Long: `For the files that the task has touched or plans to: their tests, their owners, the files
that usually change with them, the state of the gates, lessons on record, and the output
of the project's brief command. It runs the gates in the task's worktree, and no model.`,
		Example: `  pablo brief 3
  pablo brief --file upload/client.py --skip-gates`,
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) (err error) {
		for i, written := range request.Files {
			request.Files[i], err = scope.CleanPath(written)
			if err != nil {
				return fault.Usagef("%s", err)
			}
		}
		a.progress("working the brief out")
		written, err := e.Brief(ctx, t.ID, request)
		if err == nil {
			a.print(cmp.Or(written, "there is nothing to tell yet: the task has touched no file, and --file names none"))
		}
		return err
	})
	cmd.Flags().StringArrayVar(&request.Files, "file", nil, "look into this `path`, from the root, instead; can be repeated")
	cmd.Flags().BoolVar(&request.SkipGates, "skip-gates", false, "do not run the gates")
	completeFlag(cmd, "file", fileNames)
	return cmd
}
