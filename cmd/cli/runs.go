package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/task"
)

func newRuns(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "runs [TASK]",
		Short: "List runs with their time, tokens and cost",
		Long:  "Lists a task's runs, oldest first. With no task, and outside any task's worktree, it lists all.",
		Example: `  pablo runs
  pablo runs 3 --json`,
		Args:              needs(0, 1),
		ValidArgsFunction: a.completeEach(taskNames),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			t, err := a.resolve(ctx, e, args)
			if err != nil && len(args) > 0 {
				return err
			}
			runs, err := e.Runs(ctx, engine.RunFilter{Project: task.Project(a.project), Task: t.ID})
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(a, list(runs, newRunJSON))
			}
			a.print(a.printer(a.out).Runs(runs))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// onRun completes a command whose one argument is a run.
func (a *app) onRun(cmd *cobra.Command, run func(context.Context, *engine.Engine, task.RunID) error) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = needs(1, 1), a.completeEach(activeRuns)
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		id, err := strconv.Atoi(args[0])
		if err != nil || id < 1 {
			return usagef("%q is not a run's number; `pablo runs` lists them", args[0])
		}
		if err := a.checkRunsProject(ctx, e, task.RunID(id)); err != nil {
			return err
		}
		return run(ctx, e, task.RunID(id))
	})
	return cmd
}

func (a *app) checkRunsProject(ctx context.Context, e *engine.Engine, id task.RunID) error {
	if a.project == "" {
		return nil
	}
	runs, err := e.Runs(ctx, engine.RunFilter{Project: task.Project(a.project)})
	if err == nil && !slices.ContainsFunc(runs, func(run engine.RunView) bool { return run.ID == id }) {
		err = fmt.Errorf("project %s has no run %d; `pablo runs` lists them", a.project, id)
	}
	return err
}
