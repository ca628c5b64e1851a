package engine

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
)

// What a port can answer besides plain failure. Adapters wrap these with the particulars.
var (
	// ErrNotFound is for a record, branch, issue or pull request that certainly does not exist.
	ErrNotFound = errors.New("not found")
	// ErrNotARepository is for a folder that is in no git repository.
	ErrNotARepository = errors.New("not in a git repository")
	// ErrNoDrafts is for a repository that cannot have draft pull requests.
	ErrNoDrafts = errors.New("the repository has no draft pull requests")
	// ErrNoLog is for a check whose log the forge does not hold.
	ErrNoLog = errors.New("the forge holds no log for this check")
	// ErrNoDesktop is for a notification that has nowhere to go.
	ErrNoDesktop = errors.New("there is no desktop to notify")
	// ErrLocked is for a lock that someone else holds.
	ErrLocked = errors.New("locked")
)

// RateLimitError says that a source has asked pablo to wait.
type RateLimitError struct {
	Source string
	Until  time.Time
}

func (e *RateLimitError) Error() string {
	return fmt.Sprintf("%s's rate limit is reached; pablo waits until %s", e.Source, e.Until.Local().Format("15:04"))
}

// ConfigError is a mistake in the configuration.
type ConfigError struct {
	File string
	// Line is zero where no one line is to blame.
	Line int
	// Problem names the cause and the cure.
	Problem string
}

func (e *ConfigError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Problem)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Problem)
}

// UsageError is a request that could never work as it was put.
type UsageError struct{ Problem string }

func (e *UsageError) Error() string { return e.Problem }

// AmbiguousError is a request that fits several projects or tasks.
type AmbiguousError struct {
	What       string
	Candidates []Candidate
}

// Candidate is a project, or if Task is set, a task in it.
type Candidate struct {
	Project task.Project
	Task    task.ID
	Text    string
}

func (e *AmbiguousError) Error() string {
	cure := "name one with --project"
	if e.Candidates[0].Task != 0 {
		cure = "name one by its id"
	}
	lines := []string{fmt.Sprintf("%s; %s:", e.What, cure)}
	for _, candidate := range e.Candidates {
		lines = append(lines, "  "+candidate.Text)
	}
	return strings.Join(lines, "\n")
}

// UncommittedError is a handover that needs a commit message.
type UncommittedError struct{ Changes []Change }

func (e *UncommittedError) Error() string {
	return fmt.Sprintf("there are uncommitted changes (%s); give a message with -m to commit them all, or commit them yourself", nameChanges(e.Changes))
}

// UnfitFilesError is a commit that pablo will not make unasked.
type UnfitFilesError struct{ Files []UnfitFile }

// UnfitFile is one file, with a phrase that says what is wrong with it.
type UnfitFile struct{ Path, Why string }

func (e *UnfitFilesError) Error() string {
	const most = 20
	lines := []string{fmt.Sprintf("nothing is committed, because of %s:", lifecycle.Count(len(e.Files), "file"))}
	for _, file := range e.Files[:min(len(e.Files), most)] {
		lines = append(lines, "  "+text.Line(file.Path)+" "+file.Why)
	}
	if len(e.Files) > most {
		lines = append(lines, fmt.Sprintf("  and %d more", len(e.Files)-most))
	}
	return strings.Join(append(lines, "move each away or list it in .gitignore, or `git add` it if it belongs in the commit; then draft again"), "\n")
}

func nameChanges(changes []Change) string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = text.Line(change.Path)
	}
	return lifecycle.Enumerate(paths)
}

// brief is an error as it can be stored and shown on one line.
func brief(err error) string { return text.Brief(err.Error()) }

// noSecrets knows no task's own values, and masks what looks like a token.
var noSecrets *text.Masker

func usagef(format string, args ...any) error {
	return &UsageError{Problem: fmt.Sprintf(format, args...)}
}
