package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/core/expect"
	"pablo/core/git"
)

func TestStatusSeesEveryChange(t *testing.T) {
	f := setUp(t)
	head := f.Commit(f.Clone, "More", files{"gone": "gone", "old name": "moved", "untracked": "still here"})
	worktree := f.worktree("work")
	f.Write(worktree, files{"README.md": "edited", "dir/" + awkward: "new", "staged": "new", ".env": "ignored"})
	f.Git(worktree, "add", "staged")
	f.Git(worktree, "mv", "old name", "new name")
	f.Git(worktree, "rm", "--cached", "untracked")
	expect.OK(t, os.Remove(filepath.Join(worktree, "gone")))

	expect.Equal(t, f.status(worktree), git.Status{Branch: "work", Head: head, Changes: []git.Change{
		{Path: "README.md", Kind: git.Modified},
		{Path: "gone", Kind: git.Deleted},
		{Path: "new name", From: "old name", Kind: git.Renamed, Staged: true},
		{Path: "staged", Kind: git.New, Staged: true},
		{Path: "untracked", Kind: git.New},
		{Path: "dir/" + awkward, Kind: git.New},
	}})
}

func TestStatusLeavesTheIndexAlone(t *testing.T) {
	f := setUp(t)
	index, then := filepath.Join(f.Clone, ".git", "index"), time.Now().Add(-time.Hour)
	expect.OK(t, os.Chtimes(filepath.Join(f.Clone, "README.md"), then, then))
	before := f.Read(index)
	expect.Equal(t, f.status(f.Clone).Changes, nil)
	expect.Equal(t, f.Read(index), before)
}

func TestStatusNeverAnswersForTheRepositoryAround(t *testing.T) {
	f := setUp(t)
	f.Write(f.Clone, files{"build/tree/work": "mine"})
	_, err := f.Client.Status(t.Context(), filepath.Join(f.Clone, "build", "tree"))
	is(t, err, git.ErrNotARepository)
}

func TestOperationsInProgress(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{{"rebase"}, {"rebase", "--apply"}, {"merge"}, {"cherry-pick"}, {"revert"}} {
		t.Run(strings.Join(command, " "), func(t *testing.T) {
			f := setUp(t)
			worktree := f.worktree("work")
			f.Commit(worktree, "Mine", files{"README.md": "mine\n"})
			f.conflict(worktree, command...)
			status := f.status(worktree)
			expect.Equal(t, status.Operation, command[0])
			expect.Equal(t, status.Changes, []git.Change{{Path: "README.md", Kind: git.Conflicted}})
			expect.Fails(t, f.Client.CommitAll(t.Context(), worktree, "Markers"), "unresolved in README.md")
		})
	}
}

func TestCleanWorktreeInABisectIsKept(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	f.Git(worktree, "bisect", "start")
	expect.Fails(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, false), "bisect in progress")
}

func TestEditsThatGitIsToldToOverlook(t *testing.T) {
	t.Parallel()
	for _, mark := range []string{"--assume-unchanged", "--skip-worktree"} {
		t.Run(mark, func(t *testing.T) {
			f := setUp(t)
			worktree := f.worktree("work")
			f.Git(worktree, "update-index", mark, "README.md", ".gitignore")
			expect.OK(t, os.Remove(filepath.Join(worktree, ".gitignore")))
			expect.Equal(t, f.status(worktree), git.Status{Branch: "work", Head: f.First})

			f.Write(worktree, files{"README.md": "mine"})
			expect.Equal(t, len(f.status(worktree).Hidden), 1)
			expect.Fails(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, false), "README.md")
			expect.OK(t, f.Client.Rescue(t.Context(), f.Clone, worktree, "refs/saved"))
			expect.Equal(t, f.Git(f.Clone, "show", "refs/saved:README.md"), "mine")
		})
	}
}

func TestWorkInASubmodule(t *testing.T) {
	f := setUp(t)
	worktree, lib := f.withSubmodule()
	pinned := string(f.Head(lib))
	kept := func(why string) {
		t.Helper()
		expect.Equal(t, f.status(worktree).Changes, nil)
		expect.Fails(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, false), "submodule lib", why)
		expect.Fails(t, f.Client.Rescue(t.Context(), f.Clone, worktree, "refs/saved"), "cannot hold", why)
	}
	f.Write(lib, files{"notes.txt": "mine"})
	kept("notes.txt")
	f.Git(lib, "stash", "--include-untracked")
	kept("a stash")
	f.Git(lib, "stash", "drop")

	f.Git(lib, "switch", "--create", "mine")
	f.Commit(lib, "Unpushed", nil)
	f.Git(lib, "checkout", pinned)
	f.Git(worktree, "submodule", "deinit", "lib")
	kept("not pushed")
	f.Git(worktree, "submodule", "update", "--init")
	f.Git(lib, "push", "origin", "mine")

	expect.OK(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, false))
	expect.Equal(t, exists(worktree), false)
}

func TestSubmodulePinnedOffEveryBranchIsNotWork(t *testing.T) {
	f := setUp(t)
	lib := f.World.Repo("lib")
	release := lib.Commit(lib.Clone, "Release", nil)
	lib.Git(lib.Clone, "push", "origin", "HEAD:refs/tags/v1")
	f.Write(f.Clone, files{".gitmodules": "[submodule \"third/lib\"]\npath = third/lib\nurl = " + lib.URL + "\n"})
	for _, path := range []string{"third/lib", "undeclared"} {
		f.Git(f.Clone, "update-index", "--add", "--cacheinfo", "160000,"+string(release)+","+path)
	}
	f.Git(f.Clone, "add", ".gitmodules")
	f.Git(f.Clone, "commit", "-m", "Add lib")

	worktree := f.worktree("work")
	expect.Equal(t, f.Head(filepath.Join(worktree, "third", "lib")), release)
	expect.Equal(t, f.status(worktree).Hidden, nil)
	f.Write(worktree, files{"undeclared/notes.txt": "mine"})
	expect.Contains(t, strings.Join(f.status(worktree).Hidden, "\n"), "undeclared")
}

func TestASnapshotHasEditsThatAreHiddenFromGit(t *testing.T) {
	for _, mark := range []string{"--assume-unchanged", "--skip-worktree"} {
		t.Run(mark, func(t *testing.T) {
			f := setUp(t)
			f.Git(f.Clone, "update-index", mark, "README.md")
			f.Write(f.Clone, files{"README.md": "hidden", "new": "plain"})
			tree, err := f.Client.Snapshot(t.Context(), f.Clone)
			expect.OK(t, err)
			expect.Equal(t, f.Git(f.Clone, "show", string(tree)+":README.md", string(tree)+":new"), "hiddenplain")
		})
	}
}
