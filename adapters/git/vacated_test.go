package git_test

import (
	"os"
	"testing"

	"pablo/core/expect"
	"pablo/core/git"
)

// movable links a worktree so that git still works in it at another depth.
const movable = "[worktree]\nuseRelativePaths = false"

func TestAMovedWorktreeKeepsItsRegistration(t *testing.T) {
	f := setUp(t)
	f.Configure(movable)
	worktree, moved := f.worktree("work"), f.Path("moved")
	expect.OK(t, os.Rename(worktree, moved))
	f.Write(moved, files{"README.md": "staged"})
	f.Git(moved, "add", "README.md")

	expect.Contains(t, f.worktrees()[1].InUse, "README.md", "git worktree repair")
	expect.Fails(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, true), "staged")
	expect.Fails(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: f.Path("new"), Branch: "work"}), "staged")
	expect.Fails(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: worktree, Branch: "other", From: f.First}), "staged")
	expect.Fails(t, f.Client.AddScratch(t.Context(), f.Clone, worktree, f.First), "staged")
	expect.OK(t, f.Client.RemoveScratch(t.Context(), f.Clone, worktree))
	kept, err := f.Client.TakeBackWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: worktree, Branch: "work", From: f.First})
	expect.OK(t, err)
	expect.Equal(t, kept, true)
	expect.Equal(t, f.Git(moved, "show", ":README.md"), "staged")

	// The cure that the message gives for a folder that was deleted.
	f.Git(f.Clone, "worktree", "remove", worktree)
	expect.OK(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: worktree, Branch: "work"}))
}

func TestARenamedWorktreeIsFound(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	expect.OK(t, os.Rename(worktree, worktree+"-old"))
	expect.Fails(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, false), "moved to "+worktree+"-old")
}

func TestAWorktreeThatWasMovedOutOfSightSharesNothingWithItsSuccessor(t *testing.T) {
	f := setUp(t)
	f.Configure(movable)
	worktree, moved := f.worktree("work"), f.Path("far", "away")
	f.Commit(worktree, "Work", files{"work.txt": "work"})
	tip := f.Head(worktree)
	expect.OK(t, os.Mkdir(f.Path("far"), 0o700))
	expect.OK(t, os.Rename(worktree, moved))
	f.Write(moved, files{"README.md": "not staged"})

	expect.OK(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: worktree, Branch: "work"}))
	expect.Equal(t, len(f.worktrees()), 2)
	f.Git(moved, "switch", "--create", "mine")
	f.Git(moved, "commit", "--all", "--message", "Elsewhere")
	expect.Equal(t, f.Head(worktree), tip)
	expect.Equal(t, len(f.status(worktree).Changes), 0)
}

func TestAWorktreeThatWasMovedOutOfSightOutlastsItsTask(t *testing.T) {
	f := setUp(t)
	f.Configure(movable)
	worktree, moved := f.worktree("work"), f.Path("far", "away")
	f.Commit(worktree, "Work", files{"work.txt": "work"})
	tip := f.Head(worktree)
	expect.OK(t, os.Mkdir(f.Path("far"), 0o700))
	expect.OK(t, os.Rename(worktree, moved))
	f.Write(moved, files{"README.md": "not staged"})

	expect.OK(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, false))
	expect.OK(t, f.Client.DeleteBranch(t.Context(), f.Clone, "work", tip))
	expect.Equal(t, len(f.worktrees()), 1)
	f.Git(f.Clone, "worktree", "prune")
	f.Git(f.Clone, "gc", "--quiet", "--prune=now")
	expect.Equal(t, f.Git(moved, "diff", "HEAD", "--name-only"), "README.md")
	f.Git(moved, "worktree", "repair")
	expect.Equal(t, len(f.worktrees()), 2)
}

func TestTheNameOfAPrunedWorktreeIsNotUsedAgain(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	used := map[string]bool{}
	for range 3 {
		used[f.Git(worktree, "rev-parse", "--git-dir")] = true
		expect.OK(t, os.RemoveAll(worktree))
		f.Git(f.Clone, "worktree", "prune")
		expect.OK(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: worktree, Branch: "work"}))
	}
	expect.Equal(t, len(used), 3)
}

func TestAWorktreeThatPabloRemovesLeavesNoGitFolder(t *testing.T) {
	f := setUp(t)
	expect.OK(t, f.Client.RemoveWorktree(t.Context(), f.Clone, f.worktree("work"), false))
	f.worktree("other")
	expect.Equal(t, exists(f.Clone, ".git/worktrees/work"), false)
}
