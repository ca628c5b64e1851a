package codex

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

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
	own     ownSessions
	path    string
	offset  int64
	lines   io.Writer
}

func newJournal(session task.Session, own ownSessions, each func(entry)) *journal {
	return &journal{session: session, own: own, lines: harness.JSONLines(func(agent.Event) {}, each)}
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
	j.own.publish(j.session)
	j.path = journalOf(home(), j.session)
	return j.path != ""
}

// journalOf is empty until a session has had a message. One that was rewound has several, of which the newest counts.
func journalOf(home string, session task.Session) string {
	if session == "" {
		return ""
	}
	sessions := sessionsIn(home)
	// The folders are the year, month and day.
	since := filepath.Join(sessions, dayBefore(session))
	var newest func(dir string, depth int) string
	newest = func(dir string, depth int) string {
		entries, _ := os.ReadDir(dir)
		for _, entry := range slices.Backward(entries) {
			path := filepath.Join(dir, entry.Name())
			switch {
			case path < since[:min(len(since), len(path))]:
				return ""
			case depth > 0:
				if found := newest(path, depth-1); found != "" {
					return found
				}
			case strings.HasSuffix(path, ".jsonl") && strings.Contains(entry.Name(), "-"+string(session)):
				return path
			}
		}
		return ""
	}
	return newest(sessions, 3)
}

// dayBefore is a day before a session began, in any time zone, or empty. Its id is a UUID, which in version 7 starts with the time.
func dayBefore(session task.Session) string {
	digits := strings.ReplaceAll(string(session), "-", "")
	if len(digits) != 32 || digits[12] != '7' {
		return ""
	}
	milliseconds, _ := strconv.ParseInt(digits[:12], 16, 64) // if it is no number, all days are searched
	return time.UnixMilli(milliseconds).UTC().AddDate(0, 0, -1).Format("2006/01/02")
}
