package engine

import (
	"context"
	"io"
	"maps"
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
}

// masker also knows the files that pablo would have copied, had it made the worktree.
func (o *operation) masker(t task.Task) *text.Masker {
	files := task.Copies{}
	for _, name := range slices.AppendSeq(slices.Clone(o.project(t).Copy), maps.Keys(t.Copied)) {
		files[name] = ""
	}
	contents := o.Files.EnvFiles(o.clone(t), files)
	if t.Worktree != "" {
		contents = append(contents, o.Files.EnvFiles(t.Worktree, files)...)
	}
	return text.NewMasker(contents...)
}
