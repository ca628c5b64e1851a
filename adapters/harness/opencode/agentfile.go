package opencode

import (
	"cmp"
	"fmt"
	"path/filepath"

	"pablo/adapters/machine/owned"
	"pablo/core/agent"
)

// AnalystFile defines a read-only agent for an OpenCode that pablo does not start, and so cannot configure
// through the environment. The agent may also read what is under evidenceRoot.
func AnalystFile(evidenceRoot string) string {
	// There neither the sandbox nor pablo's plugin could keep grep out of the secret files.
	profile := agent.Profile{Tools: []string{"read", "glob", "list"}}
	// JSON is valid in the front matter, and keeps the rules in their order.
	return fmt.Sprintf("---\n# %s\ndescription: Read-only analyst for pablo\nmode: primary\npermission: %s\n---\n",
		owned.Marker, literal(permissionsFor(agent.Request{Profile: profile, EvidenceDir: evidenceRoot})))
}

// AgentsDir is where the user's OpenCode looks for such files.
func AgentsDir(getenv func(string) string) string {
	return filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(getenv("HOME"), ".config")), program, "agents")
}
