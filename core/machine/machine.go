// Package machine declares what pablo needs of the computer: files, the shell, processes and the desktop.
package machine

import (
	"context"
	"errors"
	"io"

	"pablo/core/agent"
	"pablo/core/sandbox"
	"pablo/core/task"
)

// Files is the user's disk, apart from git.
type Files interface {
	Disk
	SecretFiles
	WorktreeFiles
	Templates
}

// Disk says what is there.
type Disk interface {
	Exists(path string) bool
}

// Templates reads what a repository offers for its pull requests.
type Templates interface {
	// PullTemplate is the repository's pull request template, or empty.
	PullTemplate(worktree string) (string, error)
}

// WorktreeFiles brings ignored files into worktrees, and saves them from those that go.
type WorktreeFiles interface {
	// Copy brings the files that match the globs from one checkout to another, with their modes.
	// It overwrites nothing, and a glob that matches a folder copies what is in it.
	Copy(from, to string, globs []string) (task.Copies, error)
	// CopyStates says which copies have changed since. One that cannot be read has; one that is gone is left out.
	CopyStates(worktree string, copies task.Copies) task.CopyStates
	// SetAside moves files and folders out of a worktree into a new private folder under pablo's state.
	// When it fails, it still returns what it has moved.
	SetAside(id task.ID, worktree string, names []string) (task.Saved, error)
	// SavedFiles lists those folders.
	SavedFiles() ([]task.Saved, error)
	// Restore moves what is in one into a folder, and lists what stays behind because its name is taken there.
	Restore(saved task.Saved, to string) (taken []string, err error)
	DeleteSaved(saved task.Saved) error
	// ScratchDir makes and returns the private folder that holds scratch worktrees.
	ScratchDir() (string, error)
}

// Shell runs the user's own commands and quotes pablo's.
type Shell interface {
	// Run runs a script with sh, with no input, and waits for it. Cancelling ctx ends its process tree.
	// What a script that has ended leaves running, such as a server, stays.
	Run(ctx context.Context, script Script) error
	// CheckSandbox returns an error with the cure if nothing can be confined.
	CheckSandbox(ctx context.Context) error
	// Line is `cd DIR && WORDS…`, on one line that any shell accepts.
	Line(dir string, words []string) string
}

// Script is a command from the configuration.
type Script struct {
	Text, Dir string
	// Env holds NAME=value pairs to add.
	Env []string
	// Tag marks the script's processes.
	Tag string
	// Sandbox confines it, and then nothing that it starts outlasts it.
	Sandbox sandbox.Policy
	// Output receives stdout and stderr.
	Output io.Writer
}

// RunFiles keeps each run's log and evidence, readable by the user alone.
type RunFiles interface {
	CheckLogs
	// AppendLog opens a run's log. Past a cap it keeps the start and, once closed, the end.
	AppendLog(id task.RunID) (io.WriteCloser, error)
	// AppendTrace opens a workflow's file of events.
	AppendTrace(id task.RunID) (io.WriteCloser, error)
	// OpenLog reads a run's log, or returns ErrNotFound. At its end, a later Read gives what was added since.
	OpenLog(id task.RunID) (io.ReadCloser, error)
	// EvidenceDir makes and returns the folder that a run's agent may read.
	EvidenceDir(id task.RunID) (string, error)
	// CreateEvidence makes a file in that folder, capped like a log. Any name is safe to give.
	CreateEvidence(id task.RunID, name string) (file io.WriteCloser, path string, err error)
	// Prune deletes the files of runs that are old, or beyond a total size, sparing those given.
	Prune(spare []task.RunID) error
}

// Launcher starts supervisors: processes that outlive their parent and call Engine.Supervise.
type Launcher interface {
	Launch(ctx context.Context, run task.Run) error
}

// Processes finds and ends what runs have started.
type Processes interface {
	// Self is this process's id.
	Self() int
	// Interrupt cancels the context of a running run's Supervise.
	Interrupt(run task.Run) error
	// KillTagged ends every process that carries the tag.
	KillTagged(tag string) error
}

// Notifier gets the user's attention outside the cockpit.
type Notifier interface {
	Notify(ctx context.Context, settings NotifySettings, alert Alert) error
}

// Alert says that a task has become the user's turn.
type Alert struct {
	Task        task.ID
	Title, Text string
	// Env holds the task's variables as NAME=value pairs.
	Env []string
}

// ErrNoDesktop is for a notification that has nowhere to go.
var ErrNoDesktop = errors.New("there is no desktop to notify")

// SessionManager is a launcher that belongs to an app for agents' sessions. Writing agents never go to one.
type SessionManager interface {
	Launcher
	// Host is the harness through which the app runs a turn itself, if it does.
	Host() (agent.Harness, bool)
}

// SecretFiles finds the values that must be masked.
type SecretFiles interface {
	// EnvFiles returns the contents of those copies that are named like .env files.
	EnvFiles(worktree string, copies task.Copies) []string
	// FindEnvFiles returns the contents of the .env files in a checkout, whoever put them there.
	FindEnvFiles(checkout string) []string
}

// NotifySettings say how the user hears that it is their turn.
type NotifySettings struct {
	Enabled bool
	// Command is a shell command that replaces the desktop notification.
	Command string
}
