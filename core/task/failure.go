package task

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"time"
)

// FailureID tells one failure of a check from every other. It is safe to use as a file name.
type FailureID string

// FailureID is new with each re-run. A status has no id, and is known by its commit and its time.
func (c Check) FailureID(head SHA) FailureID {
	if c.ID != 0 {
		return FailureID(strconv.FormatInt(c.ID, 10))
	}
	return FailureID(fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, head, c.Name, c.WorkflowRun, c.Started.Unix()))))
}

// Failure is what pablo has found out about a failed check, without any model.
type Failure struct {
	ID FailureID `json:"id"`
	// Cause is at most five lines and 800 bytes, masked.
	Cause string `json:"cause,omitempty"`
	// Command is that of the step that failed.
	Command string `json:"command,omitempty"`
	// HasLog is set if a copy of the log was kept.
	HasLog bool `json:"has_log,omitempty"`
	// Base is how the same check stood on the base branch when this failure was read.
	Base   Verdict   `json:"base,omitempty"`
	Flakes Flakiness `json:"flakes,omitzero"`

	// Error is why the log could not be read. That, or a base whose check has not ended, is asked about again at RetryAt.
	Error    string    `json:"error,omitempty"`
	Attempts int       `json:"attempts,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
}

// Flakiness says on how many commits, Of the last ones, a check has failed and then passed.
type Flakiness struct {
	Times int `json:"times"`
	Of    int `json:"of"`
}

// String is "flaky: 3 of the last 20", or empty for a check that is not.
func (f Flakiness) String() string {
	if f.Times == 0 {
		return ""
	}
	return fmt.Sprintf("flaky: %d of the last %d", f.Times, f.Of)
}

// Annotation is an error that a check has reported to the forge. One about the whole job has no Path.
type Annotation struct {
	Path    string
	Line    int
	Message string
}

// String is "path:line: message", as far as those are known.
func (a Annotation) String() string {
	switch {
	case a.Path == "":
		return a.Message
	case a.Line == 0:
		return a.Path + ": " + a.Message
	}
	return fmt.Sprintf("%s:%d: %s", a.Path, a.Line, a.Message)
}

// CheckHistory is how a project's checks have ended on the latest commits. The check that was seen last comes last.
type CheckHistory []CheckRecord

// CheckRecord is one check's part of the history. Its commits are abbreviated, and oldest first.
type CheckRecord struct {
	Check   string   `json:"check"`
	Commits []string `json:"commits"`
	// Failed are those of the commits on which it has failed, and Flaked those on which it then passed.
	Failed []string `json:"failed,omitempty"`
	Flaked []string `json:"flaked,omitempty"`
}
