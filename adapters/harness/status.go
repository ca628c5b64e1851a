package harness

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
)

//go:embed status.js
var statusNotes string

// StatusDir is where the sessions that load StatusScript say how they stand, for OpenSessions to read.
func StatusDir(stateDir string) string { return filepath.Join(stateDir, "open") }

// StatusScript is for a person's session to load.
func StatusScript(stateDir string) string { return filepath.Join(StatusDir(stateDir), "index.js") }

// InstallStatus writes that script, with one harness's hooks. A run calls it, since Reopen is also asked by views, which write nothing.
func InstallStatus(stateDir, hooks string) error {
	return Provide(StatusScript(stateDir), fmt.Sprintf("const FOLDER = %s;\n%s%s", Encode(StatusDir(stateDir)), statusNotes, hooks))
}

// Provide writes a file, unless it has that content already.
func Provide(path, content string) error {
	if present, err := os.ReadFile(path); err == nil && string(present) == content {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}
