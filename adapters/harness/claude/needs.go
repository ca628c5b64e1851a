package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"

	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/sandbox"
)

// needs opens only this folder's sessions, since those of others hold their code, and notes that Claude Code obeys.
func needs(request agent.Request) sandbox.Needs {
	home := harness.Folder("CLAUDE_CONFIG_DIR", ".claude")
	settings := filepath.Join(home, "settings.json")
	needed := sandbox.Needs{
		Homes: []string{home},
		// On macOS the login is in the keychain.
		Settings:  []string{settings, filepath.Join(home, "CLAUDE.md"), filepath.Join(os.Getenv("HOME"), "Library", "Keychains")},
		Copies:    []string{filepath.Join(harness.Folder("CLAUDE_CONFIG_DIR"), ".claude.json")},
		Logins:    []string{filepath.Join(home, ".credentials.json")},
		Sessions:  sessionFolders(filepath.Join(home, "projects"), request),
		Variables: []string{"ANTHROPIC_*", "CLAUDE_*"},
	}
	for _, folder := range needed.Sessions {
		needed.Homes = append(needed.Homes, filepath.Join(folder, "memory"))
	}
	// A variable that only a hook or a server names is no login of Claude Code's.
	var login struct{ Env, APIKeyHelper json.RawMessage }
	_ = json.Unmarshal([]byte(harness.Contents(settings)), &login) // Claude Code reports a broken file
	said := []string{string(login.Env), string(login.APIKeyHelper)}
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); value != "" && strings.HasPrefix(name, "CLAUDE_CODE_USE_") {
			said = append(said, name)
		}
	}
	return harness.WithProvider(needed, "", said...)
}

// sessionFolders are the one that is named after the agent's folder, and that of a session which began elsewhere.
func sessionFolders(projects string, request agent.Request) []string {
	dir, _ := filepath.EvalSymlinks(request.Dir)
	folders := []string{filepath.Join(projects, folderName(dir))}
	if request.Session != "" {
		folders = append(folders, harness.FoldersWith(projects, string(request.Session)+".jsonl")...)
	}
	return folders
}

// folderName spells a path as Claude Code does, which counts in UTF-16 and ends a name that is too long with a hash.
func folderName(dir string) string {
	const longest = 200
	var name []rune
	var hash int32
	for _, unit := range utf16.Encode([]rune(dir)) {
		r := rune(unit)
		hash = 31*hash + r
		if (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') {
			r = '-'
		}
		name = append(name, r)
	}
	if len(name) <= longest {
		return string(name)
	}
	return string(name[:longest]) + "-" + strings.TrimPrefix(strconv.FormatInt(int64(hash), 36), "-")
}
