package pi

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/sandbox"
)

func needs(request agent.Request, guard harness.Guard) sandbox.Needs {
	home := harness.Folder("PI_CODING_AGENT_DIR", configDir, "agent")
	settings := harness.In(home, "settings.json models.json")
	var chosen struct{ DefaultProvider string }
	_ = json.Unmarshal([]byte(harness.Contents(settings[0])), &chosen) // pi reports a broken file
	model := request.Profile.Model
	if !strings.Contains(model, "/") && chosen.DefaultProvider != "" {
		model = chosen.DefaultProvider + "/" + model
	}
	return harness.WithProvider(sandbox.Needs{
		Homes:     []string{home},
		Settings:  append(harness.In(home, "settings.json models.json SYSTEM.md APPEND_SYSTEM.md bin"), guard.Dir()),
		Logins:    []string{filepath.Join(home, "auth.json")},
		Sessions:  append(sessionFolders(filepath.Join(home, "sessions"), request), os.Getenv("PI_CODING_AGENT_SESSION_DIR")),
		Variables: harness.ProviderKeys(),
	}, model, harness.Contents(settings...))
}

// sessionFolders are the one that pi names after the agent's folder, and that of a session which began elsewhere.
// The others hold the code of other projects.
func sessionFolders(sessions string, request agent.Request) []string {
	dir, _ := filepath.EvalSymlinks(request.Dir)
	name := strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(dir, "/"))
	folders := []string{filepath.Join(sessions, "--"+name+"--")}
	if request.Session != "" {
		folders = append(folders, harness.FoldersWith(sessions, "*_"+string(request.Session)+".jsonl")...)
	}
	return folders
}
