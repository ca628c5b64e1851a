//go:build realtools

package export_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pablo/core/expect"
)

func promtool(t *testing.T, input string, args ...string) {
	t.Helper()
	cmd := exec.Command(filepath.Join(os.Getenv("PABLO_TOOLS"), "debian", "usr", "bin", "promtool"), args...)
	cmd.Stdin = strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool, from the folder in PABLO_TOOLS: %v\n%s", err, out)
	}
}

func TestRealPromtoolAcceptsTheMetrics(t *testing.T) {
	t.Parallel()
	for _, text := range []string{metrics(t), metrics(t, delivery(), failure()), metrics(t, odd()...)} {
		promtool(t, text, "check", "metrics")
	}
}

func TestRealPromtoolParsesTheDashboardsQueries(t *testing.T) {
	t.Parallel()
	rules, variables := "groups:\n- name: panels\n  rules:\n", strings.NewReplacer("$__range", "7d", "$__interval", "1h", "$project", ".*")
	for i, panel := range panels(t) {
		for j, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: query_%d_%d, expr: %q}\n", i, j, variables.Replace(target.Expr))
		}
	}
	file := filepath.Join(t.TempDir(), "rules.yml")
	expect.OK(t, os.WriteFile(file, []byte(rules), 0o600))
	promtool(t, "", "check", "rules", file)
}
