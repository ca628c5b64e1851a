package opencode

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/sandbox"
)

func dataDir() string {
	return filepath.Join(harness.Folder("XDG_DATA_HOME", ".local", "share"), program)
}

func loginFile() string { return filepath.Join(dataDir(), "auth.json") }

func (d database) needs(request agent.Request, readable ...string) sandbox.Needs {
	needed := needs(request, readable...)
	if d.keysOnly {
		needed.Logins = nil
	}
	// A database needs its whole folder.
	if d.dir != "" {
		needed.Sessions = []string{d.dir}
		return needed
	}
	needed.Sessions = []string{dataDir()}
	if file := os.Getenv(databaseVariable); filepath.IsAbs(file) {
		needed.Sessions = append(needed.Sessions, filepath.Dir(file))
	}
	// These hold other checkouts' files. The snapshots are repositories, which can also run hooks.
	needed.Homes = append(needed.Homes, harness.In(dataDir(), "snapshot worktree repos bin tool-output shell plans")...)
	return needed
}

// needs leaves out the database.
func needs(request agent.Request, readable ...string) sandbox.Needs {
	config := filepath.Join(harness.Folder("XDG_CONFIG_HOME", ".config"), program)
	state := filepath.Join(harness.Folder("XDG_STATE_HOME", ".local", "state"), program)
	needed := sandbox.Needs{
		Settings: append(readable, os.Getenv("OPENCODE_CONFIG")),
		// The model that was last chosen is the default. The rest of that folder leads to the background service.
		Copies:    []string{filepath.Join(state, "model.json")},
		Logins:    []string{loginFile()},
		Homes:     []string{dataDir()},
		Caches:    []string{".cache/" + program},
		Variables: harness.ProviderKeys(),
	}
	said := os.Getenv(configVariable) + harness.Contents(os.Getenv("OPENCODE_CONFIG"))
	for _, folder := range []string{config, os.Getenv("OPENCODE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), configDir)} {
		entries, _ := os.ReadDir(folder)
		// OpenCode fails if it cannot write to a folder of settings, so it gets a new one that has the same in it.
		needed.Homes = append(needed.Homes, folder)
		for _, entry := range entries {
			file := filepath.Join(folder, entry.Name())
			if slices.Contains([]string{".json", ".jsonc"}, filepath.Ext(file)) {
				needed.Copies = append(needed.Copies, file)
			} else {
				needed.Settings = append(needed.Settings, file)
			}
		}
		if len(entries) > 0 {
			said += harness.Contents(harness.In(folder, "opencode.json opencode.jsonc config.json")...)
		}
	}
	// A key or a prompt may be in a file of its own.
	for _, after := range strings.Split(said, "{file:")[1:] {
		file, _, _ := strings.Cut(after, "}")
		needed.Settings = append(needed.Settings, strings.Replace(file, "~/", os.Getenv("HOME")+"/", 1))
	}
	return harness.WithProvider(needed, request.Profile.Model, withoutServers(said))
}

// withoutServers takes the MCP servers out of settings, which may have comments. Their variables are no logins of OpenCode's.
func withoutServers(settings string) string {
	parts := strings.Split(settings, `"mcp"`)
	for i := 1; i < len(parts); i++ {
		if !strings.HasPrefix(strings.TrimLeft(parts[i], ": \t\r\n"), "{") {
			continue
		}
		depth := 0
		end := strings.IndexFunc(parts[i], func(r rune) bool {
			switch r {
			case '{':
				depth++
			case '}':
				depth--
			}
			return r == '}' && depth == 0
		})
		parts[i] = parts[i][end+1:]
	}
	return strings.Join(parts, "")
}
