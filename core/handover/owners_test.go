package handover

import (
	"fmt"
	"slices"
	"testing"

	"pablo/core/task"
)

func TestOwners(t *testing.T) {
	const patterns = `# Everything
*       @all
*.js    @js me@example.test # not @nobody
/build/ @acme/build
docs/*  @docs
logs    @logs
my\ notes.txt @notes
/build/free

[Safety][2] @guard
*.sql
/build/*.sql @dba
`
	for path, want := range map[string]string{
		"main.go": "[all]", "web/app.js": "[js]", "build/a/b.js": "[acme/build]", "src/build/x": "[all]", "build": "[all]",
		"docs/a.md": "[docs]", "docs/deep/a.md": "[all]", "var/logs/today": "[logs]", "my notes.txt": "[notes]", "build/free/x": "[]",
		"db/a.sql": "[all guard]", "build/a.sql": "[acme/build dba]",
	} {
		if got := fmt.Sprint(ownersOf(patterns, false, []string{path})); got != want {
			t.Errorf("%s belongs to %s, want %s", path, got, want)
		}
	}
	got := ownersOf(".*\\.go @go\n!docs/.* @code\n( @broken", true, []string{"a/b.go", "docs/c.md"})
	if !slices.Equal(got, []task.Login{"code", "go"}) {
		t.Errorf("by regular expressions, the owners are %v", got)
	}
}

func TestOwnersComeBeforeEarlierReviewers(t *testing.T) {
	got := suggest([]task.Login{"acme/web", "Ann", "Ann", "Dev"}, []task.Login{"cy", "bob", "bob", "ann"}, "dev")
	want := []Suggestion{{"Ann", "owns 2 files, reviewed 1 of yours"}, {"acme/web", "owns 1 file"}, {"bob", "reviewed 2 of yours"}, {"cy", "reviewed 1 of yours"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
