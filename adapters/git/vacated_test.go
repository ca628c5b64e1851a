package git_test

import (
	"os"
	"testing"

	"pablo/core/git"
)

// movable links a worktree so that git still works in it at another depth.
const movable = "[worktree]\nuseRelativePaths = false"

func TestAMovedWorktreeKeepsItsRegistration(t *testing.T) {
	f := setUp(t)
	f.Configure(movable)
	worktree, moved := f.worktree("work"), f.Path("moved")
	must(t, os.Rename(worktree, moved))
	f.Write(moved, files{"README.md": "staged"})
	f.Git(moved, "add", "README.md")

	contains(t, f.worktrees()[1].InUse, "README.md", "git worktree repair")
	refused(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, true), "staged")
	refused(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: f.Path("new"), Branch: "work"}), "staged")
	refused(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: worktree, Branch: "other", From: f.First}), "staged")
	refused(t, f.Client.AddScratch(t.Context(), f.Clone, worktree, f.First), "staged")
	must(t, f.Client.RemoveScratch(t.Context(), f.Clone, worktree))
	kept, err := f.Client.TakeBackWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: worktree, Branch: "work", From: f.First})
	must(t, err)
	equal(t, kept, true)
	equal(t, f.Git(moved, "show", ":README.md"), "staged")

	// The cure that the message gives for a folder that was deleted.
	f.Git(f.Clone, "worktree", "remove", worktree)
	must(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: worktree, Branch: "work"}))
}

func TestARenamedWorktreeIsFound(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	must(t, os.Rename(worktree, worktree+"-old"))
	refused(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, false), "moved to "+worktree+"-old")
}

func TestAWorktreeThatWasMovedOutOfSightSharesNothingWithItsSuccessor(t *testing.T) {
	f := setUp(t)
	f.Configure(movable)
	worktree, moved := f.worktree("work"), f.Path("far", "away")
	f.Commit(worktree, "Work", files{"work.txt": "work"})
	tip := f.Head(worktree)
	must(t, os.Mkdir(f.Path("far"), 0o700))
	must(t, os.Rename(worktree, moved))
	f.Write(moved, files{"README.md": "not staged"})

	must(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: worktree, Branch: "work"}))
	equal(t, len(f.worktrees()), 2)
	f.Git(moved, "switch", "--create", "mine")
	f.Git(moved, "commit", "--all", "--message", "Elsewhere")
	equal(t, f.Head(worktree), tip)
	equal(t, len(f.status(worktree).Changes), 0)
}

func TestAWorktreeThatWasMovedOutOfSightOutlastsItsTask(t *testing.T) {
	f := setUp(t)
	f.Configure(movable)
	worktree, moved := f.worktree("work"), f.Path("far", "away")
	f.Commit(worktree, "Work", files{"work.txt": "work"})
	tip := f.Head(worktree)
	must(t, os.Mkdir(f.Path("far"), 0o700))
	must(t, os.Rename(worktree, moved))
	f.Write(moved, files{"README.md": "not staged"})

	must(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, false))
	must(t, f.Client.DeleteBranch(t.Context(), f.Clone, "work", tip))
	equal(t, len(f.worktrees()), 1)
	f.Git(f.Clone, "worktree", "prune")
	f.Git(f.Clone, "gc", "--quiet", "--prune=now")
	equal(t, f.Git(moved, "diff", "HEAD", "--name-only"), "README.md")
	f.Git(moved, "worktree", "repair")
	equal(t, len(f.worktrees()), 2)
}

func TestTheNameOfAPrunedWorktreeIsNotUsedAgain(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	used := map[string]bool{}
	for range 3 {
		used[f.Git(worktree, "rev-parse", "--git-dir")] = true
		must(t, os.RemoveAll(worktree))
		f.Git(f.Clone, "worktree", "prune")
		must(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: worktree, Branch: "work"}))
	}
	equal(t, len(used), 3)
}

func TestAWorktreeThatPabloRemovesLeavesNoGitFolder(t *testing.T) {
	f := setUp(t)
	must(t, f.Client.RemoveWorktree(t.Context(), f.Clone, f.worktree("work"), false))
	f.worktree("other")
	equal(t, exists(f.Clone, ".git/worktrees/work"), false)
}
