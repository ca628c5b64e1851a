package pi

import (
	"os"
	"path/filepath"

	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/sandbox"
)

func needs(request agent.Request, guard harness.Guard) sandbox.Needs {
	home := harness.Folder("PI_CODING_AGENT_DIR", configDir, "agent")
	settings := harness.In(home, "settings.json models.json")
	return harness.WithProvider(sandbox.Needs{
		Homes:     []string{home},
		Settings:  append(harness.In(home, "settings.json models.json SYSTEM.md APPEND_SYSTEM.md bin"), guard.Dir()),
		Logins:    []string{filepath.Join(home, "auth.json")},
		Sessions:  []string{filepath.Join(home, "sessions"), os.Getenv("PI_CODING_AGENT_SESSION_DIR")},
		Variables: harness.ProviderKeys(),
	}, request.Profile.Model, harness.Contents(settings...))
}
