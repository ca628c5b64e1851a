package git_test

import (
	"os"
	"path/filepath"
	"testing"

	"pablo/core/expect"
	"pablo/core/task"
)

func TestAGeneratedPreRebaseHookIsHeeded(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	onto := f.Commit(f.Clone, "Base", files{"base": "base\n"})
	f.Write(f.Clone, files{".guards/_/pre-rebase": "#!/bin/sh\necho not today >&2; exit 1\n"})
	expect.OK(t, os.Chmod(filepath.Join(f.Clone, ".guards/_/pre-rebase"), 0o700))
	f.Git(f.Clone, "config", "core.hooksPath", ".guards/_/")

	var plan task.Rebase
	plan.Onto.Commit = onto
	_, err := f.Client.Rebase(t.Context(), worktree, "work", plan)
	if err == nil {
		t.Fatal("the rebase went ahead")
	}
	expect.Contains(t, err.Error(), "not today")
	expect.Equal(t, exists(worktree, ".guards"), false)
}
