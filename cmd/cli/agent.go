package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/task"
)

func newAgent(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "agent NAME [TASK]",
		Short: "Launch an agent for a task",
		Long: `Launches an agent in the background, with the evidence as it is now. The built-in ones
are task-analyst, ci-analyst, pr-feedback, task-feedback and review-guide. setup runs the
project's setup command again.`,
		Example:           "  pablo agent ci-analyst 3",
		Args:              needs(1, 2),
		ValidArgsFunction: a.completeEach(agentNames, taskNames),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			t, err := a.resolve(ctx, e, args[1:])
			if err != nil && len(args) == 1 {
				if _, notATask := e.Resolve(ctx, args[0], a.where()); notATask == nil {
					return fault.Usagef("the agent's name comes first, as in `pablo agent ci-analyst %s`", args[0])
				}
			}
			if err != nil {
				return err
			}
			id, outcome, err := e.LaunchAgent(ctx, t.ID, task.Agent(args[0]))
			if err := a.printOutcome(outcome, err); err != nil {
				return err
			}
			a.hint("`pablo logs %d -f` follows it, and `pablo show %d` will have its report", id, t.ID)
			return nil
		}),
	}
}
