package pi

import (
	_ "embed"

	"pablo/adapters/harness"
	"pablo/adapters/machine/files"
	"pablo/core/agent"
	"pablo/core/task"
)

//go:embed status.js
var statusHooks string

func openSessions(stateDir string, _ func(string) string) []task.OpenSession {
	return harness.OpenSessions(agent.Pi, harness.StatusDir(stateDir))
}

// statusFlags have a person's session tell how it stands.
func statusFlags(stateDir string) []string {
	if !files.Exists(harness.StatusScript(stateDir)) {
		return nil
	}
	return []string{"--extension", harness.StatusScript(stateDir)}
}
