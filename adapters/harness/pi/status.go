package pi

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/task"
)

//go:embed status.js
var statusScript string

func statusDir(stateDir string) string { return filepath.Join(stateDir, "open") }

func statusExtension(stateDir string) string { return filepath.Join(statusDir(stateDir), "status.js") }

func openSessions(stateDir string, _ func(string) string) []task.OpenSession {
	return harness.OpenSessions(agent.Pi, statusDir(stateDir))
}

// installStatus is for a run to call, since Reopen is also asked by views, which write nothing.
func installStatus(stateDir string) error {
	script := fmt.Appendf(nil, "const FOLDER = %s;\n%s", harness.Encode(statusDir(stateDir)), statusScript)
	if present, _ := os.ReadFile(statusExtension(stateDir)); string(present) == string(script) {
		return nil
	}
	if err := os.MkdirAll(statusDir(stateDir), 0o700); err != nil {
		return err
	}
	return os.WriteFile(statusExtension(stateDir), script, 0o600)
}

// statusFlags have a person's session tell how it stands.
func statusFlags(stateDir string) []string {
	if !harness.Exists(statusExtension(stateDir)) {
		return nil
	}
	return []string{"--extension", statusExtension(stateDir)}
}
