package git_test

import (
	"errors"
	"path/filepath"
	"testing"

	"pablo/core/workflow"
)

func TestNobodyElseMovesABranchWhileItsFilesAreWritten(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	target := f.Commit(f.Clone, "Add data", files{".gitattributes": "*.dat filter=racing\n", "new.dat": "data\n"})
	racing := f.Commit(f.Clone, "Race", nil)
	script := f.Script(f.Path("racing"), "git update-ref refs/heads/work "+string(racing)+" 2>"+f.Path("refusal")+"; cat")
	f.Git(f.Clone, "config", "filter.racing.smudge", script)

	must(t, f.Client.Move(t.Context(), workflow.Move{Clone: f.Clone, Branch: "work", From: f.First, To: target}))
	contains(t, f.Read(f.Path("refusal")), "cannot lock ref")
	equal(t, f.Head(worktree), target)
	equal(t, len(f.status(worktree).Changes), 0)
}

func TestAMoveSparesIgnoredFilesInItsWay(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	f.Write(worktree, files{"build/out": "costly\n"})
	target := f.Commit(f.Clone, "Make build a file", files{"build": "a script\n"})

	err := f.Client.Move(t.Context(), workflow.Move{Clone: f.Clone, Branch: "work", From: f.First, To: target})
	_, blocked := errors.AsType[*workflow.Obstacle](err)
	equal(t, blocked, true)
	refused(t, err, "ignored build/out")
	equal(t, f.Head(worktree), f.First)
	equal(t, f.Read(filepath.Join(worktree, "build", "out")), "costly\n")
}
