package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"pablo/core/expect"
	"pablo/core/workflow"
)

func TestNobodyElseMovesABranchWhileItsFilesAreWritten(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	target := f.Commit(f.Clone, "Add data", files{".gitattributes": "*.dat filter=racing\n", "new.dat": "data\n"})
	racing := f.Commit(f.Clone, "Race", nil)
	script := f.Script(f.Path("racing"), "git update-ref refs/heads/work "+string(racing)+" 2>"+f.Path("refusal")+"; cat")
	f.Git(f.Clone, "config", "filter.racing.smudge", script)

	expect.OK(t, f.Client.Move(t.Context(), workflow.Move{Clone: f.Clone, Branch: "work", From: f.First, To: target}))
	expect.Contains(t, f.Read(f.Path("refusal")), "cannot lock ref")
	expect.Equal(t, f.Head(worktree), target)
	expect.Equal(t, len(f.status(worktree).Changes), 0)
}

func TestAMoveSparesIgnoredFilesInItsWay(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	f.Write(worktree, files{"build/out": "costly\n"})
	target := f.Commit(f.Clone, "Make build a file", files{"build": "a script\n"})

	err := f.Client.Move(t.Context(), workflow.Move{Clone: f.Clone, Branch: "work", From: f.First, To: target})
	_, blocked := errors.AsType[*workflow.Obstacle](err)
	expect.Equal(t, blocked, true)
	expect.Fails(t, err, "ignored build/out")
	expect.Equal(t, f.Head(worktree), f.First)
	expect.Equal(t, f.Read(filepath.Join(worktree, "build", "out")), "costly\n")
}

func TestAMoveThatFailsPutsFilesFoldersAndLinksBack(t *testing.T) {
	f := setUp(t)
	outside := f.Path("outside")
	f.Write(outside, files{"same": "same\n"})
	expect.OK(t, os.Symlink(outside, filepath.Join(f.Clone, "link")))
	from := f.Commit(f.Clone, "Before", files{"file": "a file\n", "folder/deep/file": "in a folder\n", awkward: "old\n"})
	f.Git(f.Clone, "rm", "-rq", "file", "folder", "link")
	to := f.Commit(f.Clone, "After", files{"file/inner": "inner\n", "folder": "a file now\n", "link/same": "same\n", awkward: "new\n", "z.dat": "last\n"})
	worktree := f.Path("work")
	f.Git(f.Clone, "worktree", "add", "--quiet", "-b", "work", worktree, string(from))
	f.Write(f.Clone, files{".git/info/attributes": "*.dat filter=dying\n"})
	f.Git(f.Clone, "config", "filter.dying.smudge", "kill -9 $PPID")

	move := workflow.Move{Clone: f.Clone, Branch: "work", From: from, To: to}
	expect.Fails(t, f.Client.Move(t.Context(), move), "read-tree")
	expect.Equal(t, f.Head(worktree), from)
	expect.Equal(t, len(f.status(worktree).Changes), 0)
	expect.Equal(t, f.Read(filepath.Join(outside, "same")), "same\n")

	f.Git(f.Clone, "config", "--unset", "filter.dying.smudge")
	expect.OK(t, f.Client.Move(t.Context(), move))
	expect.Equal(t, len(f.status(worktree).Changes), 0)
}
