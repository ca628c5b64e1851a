package scope_test

import (
	"strings"
	"testing"

	"pablo/core/workflow/scope"
)

func TestBreaches(t *testing.T) {
	t.Parallel()
	builder := scope.Scope{Writes: []string{"**"}, Protect: scope.DefaultProtection(), Named: []string{"named_test.go", "frozen_test.go"}, Frozen: []string{"frozen_test.go"}}
	documenter := scope.Scope{Writes: []string{"docs", "*.md"}}
	for _, c := range []struct {
		scope  scope.Scope
		change scope.Change
		want   string
	}{
		{builder, scope.Change{Kind: scope.Modified, Path: "contest/latest.go"}, ""},
		{builder, scope.Change{Kind: scope.Created, Path: "a/new_test.go"}, ""},
		{builder, scope.Change{Kind: scope.Modified, Path: "named_test.go"}, ""},
		{builder, scope.Change{Kind: scope.Modified, Path: "frozen_test.go"}, "acceptance tests"},
		{builder, scope.Change{Kind: scope.Modified, Path: "web/cart.spec.ts"}, "`protect`"},
		{builder, scope.Change{Kind: scope.Deleted, Path: "tests/cart.py"}, "`protect`"},
		{builder, scope.Change{Kind: scope.Renamed, From: "a_test.go", Path: "a.off"}, "deleted a_test.go"},
		{builder, scope.Change{Kind: scope.Created, Path: ".github/workflows/ci.yml"}, "`protect`"},
		{builder, scope.Change{Kind: scope.Created, Path: ".golangci.yml"}, "`protect`"},
		{builder, scope.Change{Kind: scope.Modified, Path: "api/ruff.toml"}, "`protect`"},
		{documenter, scope.Change{Kind: scope.Created, Path: "docs/a/b.png"}, ""},
		{documenter, scope.Change{Kind: scope.Modified, Path: "specs/a.md"}, "`writes`"},
		{documenter, scope.Change{Kind: scope.Renamed, From: "main.go", Path: "docs/main.go"}, "deleted main.go"},
		{scope.Scope{}, scope.Change{Kind: scope.Created, Path: "a"}, "read-only"},
	} {
		got := strings.Join(c.scope.Breaches([]scope.Change{c.change}), "; ")
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q, want %q", c.change, got, c.want)
		}
	}
}
