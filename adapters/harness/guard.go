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
func (g Guard) Remove() { os.RemoveAll(filepath.Dir(g.File)) }
