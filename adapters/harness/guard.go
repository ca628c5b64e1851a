package harness

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pablo/core/agent"
)

//go:embed guard.js
var guardRules string

// Guard is a script, loaded by a harness, that keeps its file tools within the agent's folders and out of secret files.
type Guard struct {
	// File is in a temporary folder of its own.
	File string
	// Env tells the script which those are.
	Env []string
}

// NewGuard writes the shared rules, followed by the hooks with which one harness applies them.
func NewGuard(hooks string, request agent.Request) (Guard, error) {
	dir, err := os.MkdirTemp("", "pablo-guard-")
	if err != nil {
		return Guard{}, fmt.Errorf("preparing the agent's guard: %w", err)
	}
	guard := Guard{File: filepath.Join(dir, "index.js"), Env: []string{
		"PABLO_GUARDED=" + request.Dir, "PABLO_EVIDENCE=" + request.EvidenceDir, "PABLO_SECRET_NAMES=" + strings.Join(SecretNames(), "|"),
	}}
	if err := os.WriteFile(guard.File, []byte(guardRules+hooks), 0o600); err != nil {
		guard.Remove()
		return Guard{}, fmt.Errorf("preparing the agent's guard: %w", err)
	}
	return guard, nil
}

// Remove deletes the script.
func (g Guard) Remove() { os.RemoveAll(g.Dir()) }

// Dir is the folder of the script, which the harness has to be able to read.
func (g Guard) Dir() string { return filepath.Dir(g.File) }

// SecretNames match the names of the files that an agent's tools may not read. A * stands for any characters.
func SecretNames() []string {
	return []string{
		"*.env", "*.env.*", "*.envrc",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks",
		"credentials.json", "client_secret*.json", ".netrc", ".pgpass", ".pypirc", ".git-credentials", "*.tfstate",
	}
}
