package git

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// hookTrace is a folder for git's own account of the children that it starts. Git says nothing
// when a hook fails, and this is the one way to learn that one did, and which.
// The zero value traces nothing.
type hookTrace struct{ dir string }

func startHookTrace() hookTrace {
	dir, _ := os.MkdirTemp("", "pablo-trace-") // without one, the error is only less precise
	return hookTrace{dir: dir}
}

func (t hookTrace) file() string { return filepath.Join(t.dir, "events") }

func (t hookTrace) env() []string {
	if !filepath.IsAbs(t.dir) {
		return nil
	}
	return []string{"GIT_TRACE2_EVENT=" + t.file()}
}

func (t hookTrace) remove() { _ = os.RemoveAll(t.dir) }

// failedHook names the hook that failed or never ended, if any did.
func (t hookTrace) failedHook() string {
	if t.dir == "" {
		return ""
	}
	file, err := os.Open(t.file())
	if err != nil {
		return ""
	}
	defer file.Close()

	var process, hook string
	var child int
	for decoder := json.NewDecoder(file); ; {
		var event struct {
			Kind    string `json:"event"`
			Process string `json:"sid"`
			Child   int    `json:"child_id"`
			Hook    string `json:"hook_name"`
			Code    int    `json:"code"`
		}
		if decoder.Decode(&event) != nil {
			return hook
		}
		if process == "" {
			process = event.Process
		}
		switch {
		case event.Process != process: // a git that a hook runs writes here too
		case event.Kind == "child_start" && event.Hook != "" && hook == "":
			hook, child = event.Hook, event.Child
		case event.Kind == "child_exit" && event.Child == child && event.Code == 0:
			hook = ""
		}
	}
}
