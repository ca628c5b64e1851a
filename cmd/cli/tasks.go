package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"pablo/core/board"
	"pablo/core/engine"
	"pablo/core/query"
	"pablo/core/task"
)

type tasksOptions struct{ all, mine, json bool }

func newTasks(a *app) *cobra.Command {
	var options tasksOptions
	cmd := &cobra.Command{
		Use:        "tasks",
		SuggestFor: []string{"list", "ls", "board"},
		Short:      "List the tasks, and whose turn each is",
		Long:       "Lists the tasks in lanes by state, as of the last poll, and marks those that need you.\nIt uses no network.",
		Example: `  pablo tasks --mine
  pablo tasks --all --json`,
		Args: needs(0, 0),
		RunE: a.withEngine(a.listTasks(&options)),
	}
	cmd.Flags().BoolVar(&options.all, "all", false, "also list the closed ones")
	cmd.Flags().BoolVar(&options.mine, "mine", false, "list only those that are your turn")
	cmd.Flags().BoolVar(&options.json, "json", false, "print JSON")
	return cmd
}

func (a *app) listTasks(options *tasksOptions) func(context.Context, *engine.Engine, []string) error {
	return func(ctx context.Context, e *engine.Engine, _ []string) error {
		snapshot, err := e.Snapshot(ctx, query.Filter{Project: task.Project(a.project), All: options.all})
		if err != nil {
			return err
		}
		shown := snapshot.Board.Only(func(card board.Card) bool { return card.YourTurn || !options.mine })
		switch {
		case options.json:
			cards := shown.Cards()
			slices.SortFunc(cards, func(x, y board.Card) int { return cmp.Compare(x.ID, y.ID) })
			return printJSON(a, list(cards, newTaskJSON))
		case shown.Tally().Tasks == 0 && snapshot.Board.Tally().Tasks > 0:
			a.print("nothing needs you")
		default:
			a.print(a.printer(a.out).Tasks(shown))
		}
		a.warnIfStale(snapshot)
		a.warn(snapshot.Notices)
		if snapshot.Pause != nil {
			a.warn([]string{"agents are paused: " + snapshot.Pause.Why})
		}
		return a.themeOrKeysError()
	}
}

// warnIfStale is for a view of the store, which would otherwise pass old facts off as current.
func (a *app) warnIfStale(snapshot query.Snapshot) {
	for _, trouble := range snapshot.Troubles {
		a.warn([]string{"the last poll failed: " + trouble.Text})
	}
	if age, stale := snapshot.Stale(snapshot.Board.Oldest()); stale && len(snapshot.Troubles) == 0 {
		a.warn([]string{"this may be out of date (" + age + "); `pablo --once` polls now, and `pablo install` every five minutes"})
	}
}
