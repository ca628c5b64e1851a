package engine

import (
	"slices"

	"pablo/core/task"
	"pablo/core/text"
)

// masker knows the .env files of the user's own checkout and of the task's.
func (o *operation) masker(t task.Task) *text.Masker {
	contents := o.Files.FindEnvFiles(o.clone(t))
	if t.Worktree != "" {
		contents = slices.Concat(contents, o.Files.FindEnvFiles(t.Worktree), o.Files.EnvFiles(t.Worktree, t.Copied))
	}
	return text.NewMasker(contents...)
}
