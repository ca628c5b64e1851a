package git_test

import (
	"os"
	"testing"

	"pablo/core/expect"
	"pablo/core/git"
	"pablo/core/task"
)

func TestTheBranchOfAWorktreeIsKnown(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	f.Git(worktree, "switch", "--create", "other/work")
	expect.Equal(t, f.Client.CheckedOut(worktree), task.Branch("other/work"))
	f.Git(worktree, "switch", "--detach")
	expect.Equal(t, f.Client.CheckedOut(worktree), "")
}

func TestAMessageKeepsItsLettersInAnyCommitEncoding(t *testing.T) {
	f := setUp(t)
	f.Configure("[i18n]\ncommitEncoding = ISO-8859-1")
	f.Write(f.Clone, files{"menu": "tea\n"})
	expect.OK(t, f.Client.CommitAll(t.Context(), f.Clone, "Café"))
	tip, err := f.Client.CommitFile(t.Context(), f.Clone, f.Head(f.Clone), "menu", "milk\n", "Crème")
	expect.OK(t, err)
	expect.Equal(t, f.Git(f.Clone, "log", "-2", "--encoding=UTF-8", "--format=%s", string(tip)), "Crème\nCafé")
}

func TestARelativeLinkIsFollowedFromWhereTheWorktreeReallyIs(t *testing.T) {
	f := setUp(t)
	theirs := f.Path("deep", "down", "theirs")
	expect.OK(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: theirs, From: f.First, Untrusted: true}))
	f.Write(theirs, files{".git": "gitdir: ../../../code/app/.git/worktrees/theirs\n"})
	expect.OK(t, os.Symlink(f.Path("deep", "down"), f.Path("link")))
	f.Hook("post-checkout", "exit 1")
	f.Git(f.Path("link", "theirs"), "checkout", "--detach", "HEAD")
}
