package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/query"
	"pablo/core/task"
)

func newPRs(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "prs",
		Aliases: []string{"show:prs"},
		Short:   "Print the review and QA queues as a message for Slack",
		Example: "  pablo prs",
		Args:    needs(0, 0),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			snapshot, err := e.Snapshot(ctx, query.Filter{Project: task.Project(a.project)})
			if err == nil {
				a.print(snapshot.Board.Queues())
				a.warnIfStale(snapshot)
			}
			return err
		}),
	}
}
