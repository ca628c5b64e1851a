package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/task"
)

func newTell(a *app) *cobra.Command {
	var message string
	var to int
	cmd := &cobra.Command{
		Use:        "tell [TASK] -m TEXT",
		SuggestFor: []string{"ask", "say", "answer", "steer"},
		Short:      "Say something to a task's agent, in its own session",
		Long: `Records a message for the task's latest agent, and returns. A working agent reads it before
its work lands, and a blocked one takes it as the answer. A finished analyst answers it, and
a finished writer makes another pass through the same gates. "pablo show" has the conversation.`,
		Example: `  pablo tell 3 -m "Use seconds, not minutes"
  pablo tell --run 7 -m "Which test covers that?"`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case !cmd.Flags().Changed("message"):
				return misuse(cmd, "-m TEXT is missing")
			case cmd.Flags().Changed("run") && to < 1:
				return misuse(cmd, "--run takes the number of a run")
			}
			return needs(0, 1)(cmd, args)
		},
		ValidArgsFunction: a.completeEach(taskNames),
	}
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		id, err := a.taskToTell(ctx, e, args, task.RunID(to))
		if err != nil {
			return err
		}
		_, outcome, err := e.Tell(ctx, id, task.RunID(to), message)
		if err := a.printOutcome(outcome, err); err != nil {
			return err
		}
		a.hint("`pablo show %d` has the conversation", id)
		return nil
	})
	cmd.Flags().StringVarP(&message, "message", "m", "", "the `text` to say")
	cmd.Flags().IntVar(&to, "run", 0, "speak to the agent of the run with this `number`, not the latest")
	return cmd
}

// taskToTell needs no task to be named where a run is.
func (a *app) taskToTell(ctx context.Context, e *engine.Engine, args []string, run task.RunID) (task.ID, error) {
	if len(args) == 0 && run != 0 {
		view, err := e.Run(ctx, run)
		return view.Task, err
	}
	t, err := a.resolve(ctx, e, args)
	return t.ID, err
}
