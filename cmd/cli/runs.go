package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/query"
	"pablo/core/task"
)

func newRuns(a *app) *cobra.Command {
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:   "runs [TASK]",
		Short: "List runs with their time, tokens and cost",
		Long:  "Lists a task's runs, oldest first. With no task, and outside any task's worktree, it lists all.",
		Example: `  pablo runs
  pablo runs 3 --json`,
		Args:              needs(0, 1),
		ValidArgsFunction: a.completeEach(taskNames),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			runs, err := a.runsOf(ctx, e, args, all)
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
	cmd.Flags().BoolVar(&all, "all", false, "list every task's, also inside one's worktree")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) runsOf(ctx context.Context, e *engine.Engine, args []string, all bool) ([]query.RunView, error) {
	id, err := a.taskOrAll(ctx, e, args, all)
	if err != nil {
		return nil, err
	}
	return e.Runs(ctx, query.RunFilter{Project: task.Project(a.project), Task: id})
}

// onRun completes a command whose one argument is a run.
func (a *app) onRun(cmd *cobra.Command, run func(context.Context, *engine.Engine, task.RunID) error) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = needs(1, 1), a.completeEach(activeRuns)
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		id, err := a.runNamed(ctx, e, args[0])
		if err != nil {
			return err
		}
		return run(ctx, e, id)
	})
	return cmd
}

func (a *app) runNamed(ctx context.Context, e *engine.Engine, name string) (task.RunID, error) {
	number, err := strconv.Atoi(name)
	if err != nil || number < 1 {
		return 0, fault.Usagef("%q is not a run's number; `pablo runs` lists them", name)
	}
	id := task.RunID(number)
	if a.project == "" {
		return id, nil
	}
	runs, err := e.Runs(ctx, query.RunFilter{Project: task.Project(a.project)})
	if err == nil && !slices.ContainsFunc(runs, func(run query.RunView) bool { return run.ID == id }) {
		err = fmt.Errorf("project %s has no run %d; `pablo runs` lists them", a.project, id)
	}
	return id, err
}
