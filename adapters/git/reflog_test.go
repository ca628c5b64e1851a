package git_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pablo/core/expect"
	"pablo/core/git"
	"pablo/core/task"
)

func TestCommitsThatOnlyAReflogHoldsAreFound(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	stranded := func() []task.SHA {
		tips, err := f.Client.Stranded(t.Context(), git.Removal{Clone: f.Clone, Worktree: worktree, Branch: "work", Safe: []task.SHA{task.SHA(f.Git(f.Clone, "rev-parse", "work"))}})
		expect.OK(t, err)
		return slices.Sorted(slices.Values(tips))
	}
	f.Commit(worktree, "Rebased later", files{"a.py": "a\n"})
	f.Commit(f.Clone, "Theirs", files{"b": "b"})
	f.Git(worktree, "merge", "main")
	f.Git(worktree, "rebase", "main")
	expect.Equal(t, stranded(), nil)

	f.Git(worktree, "switch", "--detach")
	f.Commit(worktree, "An experiment", files{"c": "c"})
	detached := f.Commit(worktree, "More of it", files{"c": "cc"})
	f.Git(worktree, "switch", "work")
	amended := f.Commit(worktree, "Indented later", files{"d.py": "d\n"})
	f.Write(worktree, files{"d.py": "  d\n"})
	f.Git(worktree, "commit", "--all", "--amend", "--no-edit")
	want := slices.Sorted(slices.Values([]task.SHA{detached, amended}))
	expect.Equal(t, stranded(), want)

	expect.OK(t, os.RemoveAll(worktree))
	expect.Equal(t, stranded(), want)
	expect.OK(t, f.Client.Rescue(t.Context(), f.Clone, "", "refs/pablo/saved/1", want...))
	expect.Equal(t, stranded(), nil)
}

func TestARebaseElsewhereCarriesOverOnlyWhatItWasGiven(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	clean := f.Commit(worktree, "Applies cleanly", files{"a": "a\n"})
	resolved := f.Commit(worktree, "Needs resolving", files{"b": "b\n"})
	dropped := f.Commit(worktree, "Left out", files{"c": "c\n"})
	expect.OK(t, f.push(worktree, "work", ""))

	f.Commit(f.Clone, "Theirs", files{"d": "d\n"})
	f.Git(f.Clone, "cherry-pick", string(clean), string(resolved))
	f.Write(f.Clone, files{"b": "resolved\n"})
	f.Git(f.Clone, "commit", "--all", "--amend", "--no-edit")
	left := func(commits ...task.SHA) []task.SHA {
		found, err := f.Client.NotCarriedOver(t.Context(), f.Clone, commits, f.Head(f.Clone), f.Origin, "work")
		expect.OK(t, err)
		return found
	}
	expect.Equal(t, left(dropped, resolved, clean), []task.SHA{dropped})

	f.Git(f.Clone, "cherry-pick", string(dropped))
	f.Git(f.Clone, "commit", "--amend", "--message", "In other words")
	expect.Equal(t, len(left(dropped, resolved, clean)), 0)

	f.Git(worktree, "reset", "--hard", string(resolved))
	f.Write(worktree, files{"b": "never pushed\n"})
	f.Git(worktree, "commit", "--all", "--amend", "--no-edit")
	expect.Equal(t, left(f.Head(worktree), clean), []task.SHA{f.Head(worktree)})
}

func TestACommitThatOnlyASubmodulesReflogHoldsIsBundled(t *testing.T) {
	f := setUp(t)
	worktree, lib := f.withSubmodule()
	_, names, err := f.Client.BundleSubmodules(t.Context(), worktree)
	expect.OK(t, err)
	expect.Equal(t, names, nil)

	mine := f.Commit(lib, "Patch the library", files{"patch": "mine"})
	f.Git(worktree, "submodule", "update")
	dir, names, err := f.Client.BundleSubmodules(t.Context(), worktree)
	expect.OK(t, err)
	expect.Equal(t, names, []string{"lib.bundle"})
	other := filepath.Join(f.Clone, "lib")
	f.Git(other, "fetch", filepath.Join(dir, names[0]), "refs/saved/*:refs/heads/saved/*")
	expect.Equal(t, f.Git(other, "rev-parse", "saved/"+mine.Short()), string(mine))
}
