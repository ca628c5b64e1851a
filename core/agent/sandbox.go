package agent

import (
	"slices"

	"pablo/core/sandbox"
	"pablo/core/task"
)

// HasShell reports whether the agent can run programs. One that cannot may run where no sandbox starts.
func (p Profile) HasShell() bool {
	return !p.ReadOnly() || !slices.Contains([]task.Harness{OpenCode, Claude, Pi}, p.Harness)
}

// Role is what the agent is to the sandbox.
func (p Profile) Role() sandbox.Role {
	if p.ReadOnly() {
		return sandbox.Analyst
	}
	return sandbox.Writer
}
