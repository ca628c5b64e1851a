package github

import (
	"strconv"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// connections counts as GitHub does: each connection once for every node that it may hang from.
func connections(document *ast.QueryDocument, selections ast.SelectionSet) int {
	total := 0
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.FragmentSpread:
			total += connections(document, document.Fragments.ForName(selection.Name).SelectionSet)
		case *ast.InlineFragment:
			total += connections(document, selection.SelectionSet)
		case *ast.Field:
			below := connections(document, selection.SelectionSet)
			for _, argument := range selection.Arguments {
				if size, err := strconv.Atoi(argument.Value.Raw); err == nil {
					below = 1 + size*below
				}
			}
			total += below
		}
	}
	return total
}

func TestWhatFiftyCostInPoints(t *testing.T) {
	t.Parallel()
	const connectionsPerPoint = 100
	for op, most := range map[operation]int{opProbeAndHead: 1, opThreadStates: 0, opCandidates: 1, opRepoName: 0, opRequested: 1, opRequestHistory: 1, opIssue: 1, opIssueSince: 1, opPull: 12} {
		document, err := parser.ParseQuery(&ast.Source{Input: compose([]question{{op: op}}).Query})
		if err != nil {
			t.Fatal(err)
		}
		if each := connections(document, document.Operations[0].SelectionSet); 50*each > most*connectionsPerPoint {
			t.Errorf("%s\nhas %d connections, so fifty cost more than %d points", documents[op].field, each, most)
		}
	}
}
