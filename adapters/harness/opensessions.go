package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"pablo/adapters/machine/proc"
	"pablo/core/task"
)

// OpenSessions reads a folder with a file for each process of a harness, as Claude Code keeps one. It starts no
// process, so it can be asked often. A file that cannot be read is passed over.
func OpenSessions(name task.Harness, dir string) (open []task.OpenSession) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") || !entry.Type().IsRegular() {
			continue
		}
		var note struct {
			PID                                int
			ProcStart, Cwd, Entrypoint, Status string
		}
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil || json.Unmarshal(content, &note) != nil {
			continue
		}
		// pablo's own runs are headless, and one that was killed leaves its file behind.
		if note.Entrypoint != "sdk-cli" && note.Cwd != "" && proc.Alive(note.PID, note.ProcStart) {
			open = append(open, task.OpenSession{Harness: name, Dir: note.Cwd, Working: note.Status == "busy", Asks: note.Status == "waiting"})
		}
	}
	return open
}
