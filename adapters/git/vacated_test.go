package git_test

import (
	"os"
	"testing"

	"pablo/core/git"
)

func TestAMovedWorktreeKeepsItsRegistration(t *testing.T) {
	f := setUp(t)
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
