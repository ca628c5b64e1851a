package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

func newStates(a *app) *cobra.Command {
	var mermaid bool
	cmd := &cobra.Command{
		Use:   "states",
		Short: "Print the state table that is in effect",
		Example: `  pablo states --project app
  pablo states --mermaid`,
		Args: needs(0, 0),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			table, err := e.Table(ctx, a.where())
			switch {
			case err != nil:
			case mermaid:
				a.print(tableGraph(table))
			default:
				a.print(a.printer(a.out).States(table))
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&mermaid, "mermaid", false, "print it as a Mermaid graph")
	return cmd
}

// tableGraph draws the poller's transitions, and the commands that lead into them.
func tableGraph(table lifecycle.Table) string {
	// Mermaid takes no dash in a name, and ends a label at some punctuation.
	node := func(state task.State) string {
		return "s_" + strings.NewReplacer("_", "__", "-", "_").Replace(string(state))
	}
	label := strings.NewReplacer("#", "#35;", ":", "#58;", ";", "#59;", `"`, "#34;", "<", "#60;").Replace
	lines := []string{"stateDiagram-v2"}
	for _, row := range table {
		lines = append(lines, fmt.Sprintf(`state "%s %s" as %s`, label(row.Emoji), row.State, node(row.State)))
	}
	edge := func(from, to task.State, why string) {
		lines = append(lines, fmt.Sprintf("%s --> %s: %s", node(from), node(to), label(why)))
	}
	lines = append(lines, "[*] --> "+node(task.InProgress)+": start")
	for _, row := range table {
		if row.Then != "" {
			edge(row.State, row.Then, "then")
		}
		checks := table.ChecksIn(row.State)
		for _, check := range checks {
			edge(row.State, check.Goto, check.When.String())
		}
		if row.YourTurn && len(checks) == 0 && row.Then == "" {
			edge(row.State, task.Draft, "draft")
		}
	}
	lines = append(lines, "note right of "+node(task.Waiting)+": park, from any state", "note right of "+node(task.Closed)+": a merge, from any state")
	return strings.Join(lines, "\n    ")
}
