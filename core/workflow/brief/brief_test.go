package brief_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pablo/core/task"
	"pablo/core/workflow/brief"
)

func TestABriefTellsWhatGoesWithTheFiles(t *testing.T) {
	t.Parallel()
	got := brief.Write(brief.Facts{
		Files: []string{"shop/cart.py", "shop/tax.py"},
		Tree:  []string{"shop/cart.py", "shop/schema.sql", "tests/test_cart.py", "tests/test_cartography.py", "web/app.js"},
		History: []brief.Commit{
			{Author: "dev", Files: []string{"shop/cart.py", "shop/schema.sql"}},
			{Author: "dev", Files: []string{"shop/cart.py", "shop/schema.sql", "web/app.js"}},
			{Author: "reviewer-a", Files: []string{"shop/cart.py"}},
			{Author: "reviewer-b", Files: []string{"web/app.js"}},
		},
		Owners:  "* @everyone\n/shop/ @shop # the till\ntax.* @accounts\n",
		Gates:   []task.GateResult{{Command: "pytest tests", Output: "collecting\nE   no module tax"}, {Command: "eslint web", Passed: true}},
		Lessons: []task.Lesson{{Failure: "bad total", Fix: "Round last.", Project: "till", Files: []string{"shop/cart.py"}}, {Failure: "other"}},
		Extra:   "Prices are in cents.",
	})
	want := "## Gates\n\n- `pytest tests` fails: E no module tax\n\n" +
		"## Files\n\n- `shop/cart.py`\n  - tests: tests/test_cart.py\n  - owners: @shop\n  - recent authors: dev, reviewer-a\n" +
		"  - usually changes with: shop/schema.sql\n- `shop/tax.py` (new)\n  - owners: @accounts\n\n" +
		"## Lessons\n\n- `bad total` was solved in till: Round last. (shop/cart.py)\n\n## From the project\n\nPrices are in cents."
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestABriefListsOnlyTheGatesThatConcernItsFiles(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		gate   task.GateResult
		listed bool
	}{
		{task.GateResult{Command: "make test", Passed: true}, true},
		{task.GateResult{Command: "go vet ./...", Passed: true}, true},
		{task.GateResult{Command: "go test ./shop/...", Passed: true}, true},
		{task.GateResult{Command: "lint web shop", Passed: true}, true},
		{task.GateResult{Command: "lint web '**/*.py'", Passed: true}, true},
		{task.GateResult{Command: "", Passed: true}, true},
		{task.GateResult{Command: "cd web && npm test", Passed: true}, false},
		{task.GateResult{Command: "npm test --prefix=web", Passed: true}, false},
		{task.GateResult{Command: "eslint 'web/**/*.js'", Passed: true}, false},
		{task.GateResult{Command: "eslint web"}, true},
	} {
		got := brief.Write(brief.Facts{Files: []string{"shop/cart.py"}, Tree: []string{"shop/cart.py", "web/app.js"}, Gates: []task.GateResult{test.gate}})
		if strings.Contains(got, "## Gates") != test.listed {
			t.Errorf("%+v gives:\n%s", test.gate, got)
		}
	}
}
