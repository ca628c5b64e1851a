package opencode

import (
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"pablo/adapters/harness"
	"pablo/adapters/machine/files"
	"pablo/core/agent"
	"pablo/core/task"
)

//go:embed status.js
var statusHooks string

// extraConfig names a file that OpenCode reads beside the user's own settings.
const extraConfig = "OPENCODE_CONFIG"

func openSessions(stateDir string, _ func(string) string) []task.OpenSession {
	return harness.OpenSessions(agent.OpenCode, harness.StatusDir(stateDir))
}

// statusConfig loads the plugin. Its name tells Reopen, which starts no process, the version that last ran.
func (h Harness) statusConfig(version majorVersion) string {
	return filepath.Join(h.stateDir, fmt.Sprintf("status-%d.json", version))
}

func (h Harness) installStatus(version majorVersion) error {
	plugin := url.URL{Scheme: "file", Path: harness.StatusDir(h.stateDir)}
	config := fmt.Sprintf(`{"$schema": "https://opencode.ai/config.json", "plugin": [%s]}`, literal(plugin.String()))
	_ = os.Remove(h.statusConfig(openCode1 + openCode2 - version)) // it is there only after a change of version
	return errors.Join(harness.InstallStatus(h.stateDir, statusHooks), harness.Provide(h.statusConfig(version), config))
}

// forPerson is the command for a person's session, which tells how it stands unless the user has a use for extraConfig.
func (h Harness) forPerson(env, flags []string) []string {
	one, two := h.statusConfig(openCode1), h.statusConfig(openCode2)
	switch {
	case !slices.Contains([]string{"", one, two}, os.Getenv(extraConfig)):
	case files.Exists(one):
		env = append(env, extraConfig+"="+one, noNpmRetries)
	case files.Exists(two):
		env = append(env, extraConfig+"="+two)
	}
	if len(env) == 0 {
		return append([]string{program}, flags...)
	}
	if files.Exists(two) { // the background service has an environment of its own
		flags = append(flags, "--standalone")
	}
	return slices.Concat([]string{"env"}, env, []string{program}, flags)
}
