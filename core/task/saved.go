package task

import (
	"time"
)

// Saved is work that pablo kept when it removed a worktree: a folder of ignored files, or commits under a ref.
type Saved struct {
	// Name is what commands know it by.
	Name string
	Task ID
	// Project and Title are empty if the task is not known.
	Project Project
	Title   string
	At      time.Time
	// Size is in bytes.
	Size int64
	// Place is the folder that holds the files, or the repository that holds the ref.
	Place string
	// Files are relative to Place.
	Files []string
	// Ref and Commit are empty for a folder.
	Ref    string
	Commit SHA
}

// CopyStates maps the files that pablo copied into a worktree to what has become of them.
type CopyStates map[string]CopyState

// CopyState is zero for a file that is no copy.
type CopyState int

// The states of a copy.
const (
	Unchanged CopyState = iota + 1
	Edited
)
