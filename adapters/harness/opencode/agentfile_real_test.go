//go:build realtools

package opencode_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/harness/opencode"
)

func TestRealOpenCodeReadsTheAnalystFileAsReadOnly(t *testing.T) {
	harnesstest.OpenCode.Offline(t)
	harnesstest.Write(t, opencode.AgentsDir(os.Getenv), map[string]string{"analyst.md": opencode.AnalystFile("/evidence")})
	describe := exec.Command("opencode", "debug", "agent", "analyst")
	describe.Dir = t.TempDir()
	out, err := describe.Output()
	var resolved struct{ Tools map[string]bool }
	if err != nil || json.Unmarshal(out, &resolved) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for tool, want := range map[string]bool{"read": true, "grep": false, "bash": false, "edit": false, "write": false, "task": false} {
		if got, known := resolved.Tools[tool]; !known || got != want {
			t.Errorf("%s: allowed = %t, known = %t", tool, got, known)
		}
	}
}
