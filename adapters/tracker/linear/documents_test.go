package linear

import (
	"strconv"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// complexity counts as Linear does: a tenth for a value, one for an object, and all of a page's size.
func complexity(selections ast.SelectionSet) (points float64) {
	const largestProbe = 100
	for _, selection := range selections {
		field := selection.(*ast.Field)
		if field.SelectionSet == nil {
			points += 0.1
			continue
		}
		size := 1
		if first := field.Arguments.ForName("first"); first != nil {
			size, _ = strconv.Atoi(first.Value.Raw)
			if first.Value.Kind == ast.Variable {
				size = largestProbe
			}
		}
		points += 1 + float64(size)*complexity(field.SelectionSet)
	}
	return points
}

func TestNoDocumentIsTooComplex(t *testing.T) {
	t.Parallel()
	const limit = 10_000
	for _, document := range documents {
		parsed, err := parser.ParseQuery(&ast.Source{Input: document})
		if err != nil {
			t.Fatal(err)
		}
		if points := complexity(parsed.Operations[0].SelectionSet); points > limit/2 {
			t.Errorf("%s\ncomes to %.0f points, and Linear refuses %d", document, points, limit)
		}
	}
}
