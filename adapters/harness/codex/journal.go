package codex

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/task"
)

// entry is one line of a journal.
type entry struct {
	Payload struct {
		Type string `json:"type"`
		Call string `json:"call_id"`
		Tool string `json:"name"`
		// A tool takes either Arguments or a free Input.
		Arguments json.RawMessage `json:"arguments"`
		Input     json.RawMessage `json:"input"`
		Output    json.RawMessage `json:"output"`
		Info      struct {
			Session tokens `json:"total_token_usage"`
		} `json:"info"`
	} `json:"payload"`
}

// tokens are a whole session's. The input includes what was cached, and the output what was reasoning.
type tokens struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

func (t tokens) sum() int { return t.Input + t.Output }

// journal follows the file in which Codex records a session. Only that tells what each step has used,
// and of calls that the sandbox refused.
type journal struct {
	session task.Session
	path    string
	offset  int64
	lines   io.Writer
}

func newJournal(session task.Session, each func(entry)) *journal {
	return &journal{session: session, lines: harness.JSONLines(func(agent.Event) {}, each)}
}

// catchUp reads what has been added. A file that cannot be read now may be there at the next call.
func (j *journal) catchUp() {
	if j.path == "" && !j.find() {
		return
	}
	file, err := os.Open(j.path)
	if err != nil {
		return
	}
	defer file.Close()
	if _, err := file.Seek(j.offset, io.SeekStart); err == nil {
		added, _ := io.Copy(j.lines, file)
		j.offset += added
	}
}

func (j *journal) find() bool {
	if j.session == "" {
		return false
	}
	sessions := filepath.Join(home(), "sessions")
	// The folders are the year, month and day.
	found, _ := fs.Glob(os.DirFS(sessions), "*/*/*/rollout-*-"+string(j.session)+".jsonl")
	if len(found) > 0 {
		j.path = filepath.Join(sessions, slices.Max(found))
	}
	return j.path != ""
}
