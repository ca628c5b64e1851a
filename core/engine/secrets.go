package engine

import (
	"context"
	"io"
	"slices"

	"pablo/core/task"
	"pablo/core/text"
)

// DiffGit shows changes.
type DiffGit interface {
	// Diff writes what changed since the merge base with base: up to head, or if head is empty,
	// up to dir's working files, untracked ones included.
	Diff(ctx context.Context, dir string, base, head task.SHA, to io.Writer) error
}

// SecretFiles finds the values that must be masked.
type SecretFiles interface {
	// EnvFiles returns the contents of those copies that are named like .env files.
	EnvFiles(worktree string, copies task.Copies) []string
	// FindEnvFiles returns the contents of the .env files in a checkout, whoever put them there.
	FindEnvFiles(checkout string) []string
}

// masker knows the .env files of the user's own checkout and of the task's.
func (o *operation) masker(t task.Task) *text.Masker {
	contents := o.Files.FindEnvFiles(o.clone(t))
	if t.Worktree != "" {
		contents = slices.Concat(contents, o.Files.FindEnvFiles(t.Worktree), o.Files.EnvFiles(t.Worktree, t.Copied))
	}
	return text.NewMasker(contents...)
}
