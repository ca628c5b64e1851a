package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/task"
)

func newPark(a *app) *cobra.Command {
	return a.onTask(&cobra.Command{
		Use:        "park [TASK]",
		SuggestFor: []string{"pause", "snooze"},
		Short:      "Set a task aside: only a merge moves it",
		Example:    "  pablo park 3",
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		outcome, err := e.Park(ctx, t.ID)
		if err == nil && len(outcome.Events) == 0 {
			a.print(fmt.Sprintf("%s is parked already", task.Spoken(e.NameOf(t))))
		}
		return a.printOutcome(outcome, err)
	})
}

func newResume(a *app) *cobra.Command {
	return a.action(&cobra.Command{
		Use:        "resume [TASK]",
		SuggestFor: []string{"unpark"},
		Short:      "Take a parked task back to where it was",
		Example:    "  pablo resume 3",
	}, (*engine.Engine).Resume)
}

func newToggleWaiting(a *app) *cobra.Command {
	return a.onTask(&cobra.Command{
		Use:     "task:waiting [TASK]",
		Short:   "Park a task, or resume one that is parked",
		Example: "  pablo task:waiting",
		Hidden:  true,
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		if t.State == task.Waiting {
			return a.printOutcome(e.Resume(ctx, t.ID))
		}
		return a.printOutcome(e.Park(ctx, t.ID))
	})
}
