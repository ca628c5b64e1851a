package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/task"
)

func newLink(a *app) *cobra.Command {
	return a.onTask(&cobra.Command{
		Use:     "link TASK ISSUE",
		Short:   "Set the task's issue",
		Example: "  pablo link 3 https://github.com/acme/app/issues/12",
		Args:    needs(2, 2),
	}, func(ctx context.Context, e *engine.Engine, t task.Task, rest []string) error {
		return a.tell(e.Link(ctx, t.ID, rest[0]))
	})
}
