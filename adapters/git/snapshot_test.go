package git_test

import (
	"errors"
	"path/filepath"
	"testing"

	"pablo/core/expect"
	"pablo/core/workflow"
)

// scratch makes a scratch worktree with what a setup has left in it, and takes its first snapshot.
func (f fixture) scratch(litter files) (string, workflow.Tree) {
	dir := f.Path("scratch")
	expect.OK(f.t, f.Client.AddScratch(f.t.Context(), f.Clone, dir, f.First))
	f.Write(dir, litter)
	return dir, f.snapshot(dir)
}

func (f fixture) snapshot(dir string) workflow.Tree {
	f.t.Helper()
	tree, err := f.Client.Snapshot(f.t.Context(), dir)
	expect.OK(f.t, err)
	return tree
}

func TestACommitHoldsTheDiskWhateverAnAgentDidToTheIndex(t *testing.T) {
	for name, litter := range map[string]files{"tidy setup": nil, "untidy setup": {"port.txt": "1\n"}} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			dir, before := f.scratch(litter)
			f.Git(dir, "update-index", "--assume-unchanged", "README.md")
			f.Write(dir, files{"README.md": "hidden\n", "build/out": "ignored\n", awkward: "new\n"})
			f.Git(dir, "add", "--force", "build/out")
			f.Write(f.Git(dir, "rev-parse", "--absolute-git-dir"), files{"index.lock": ""})

			after := f.snapshot(dir)
			commit, err := f.Client.CommitChange(t.Context(), dir, f.First, before, after, "Work")
			expect.OK(t, err)
			changed, err := f.Client.Changed(t.Context(), dir, workflow.Tree(f.First), workflow.Tree(commit))
			expect.OK(t, err)
			expect.Equal(t, changed, []string{"README.md", awkward})
			expect.Equal(t, len(f.status(dir).Changes), len(litter))
			expect.Equal(t, f.snapshot(dir), after)
		})
	}
}

func TestARestoreGoesByTheOldIgnoreRules(t *testing.T) {
	f := setUp(t)
	dir, before := f.scratch(files{".env": "private\n"})
	f.Write(dir, files{".gitignore": "hidden\n", "hidden": "sneaky\n", "deep/.gitignore": "also\n", "deep/also": "sneaky\n", "README.md": "edited\n"})

	expect.OK(t, f.Client.Restore(t.Context(), dir, before))
	expect.Equal(t, f.snapshot(dir), before)
	expect.Equal(t, []bool{exists(dir, ".env"), exists(dir, "hidden"), exists(dir, "deep")}, []bool{true, false, false})

	// As after a gate that leaves a file.
	f.Write(dir, files{"coverage.txt": "all\n"})
	expect.OK(t, f.Client.Restore(t.Context(), dir, before))
	expect.Equal(t, exists(dir, "coverage.txt"), false)
}

func TestARepositoryInAScratchWorktreeIsToldApart(t *testing.T) {
	f := setUp(t)
	dir, before := f.scratch(nil)
	f.Git(dir, "init", "lib")
	_, err := f.Client.Snapshot(t.Context(), dir)
	_, blocked := errors.AsType[*workflow.Obstacle](err)
	expect.Equal(t, blocked, true)
	expect.Fails(t, err, "lib/ is a repository")

	f.Commit(filepath.Join(dir, "lib"), "Begin", nil)
	changes, err := f.Client.TreeChanges(t.Context(), dir, before, f.snapshot(dir))
	expect.OK(t, err)
	expect.Equal(t, changes[0].Repository, true)
}

func TestOnlyASetupMayEditASubmodule(t *testing.T) {
	f := setUp(t)
	worktree, lib := f.withSubmodule()
	f.snapshot(worktree)
	f.Write(lib, files{"built": "by a gate\n"})
	f.snapshot(worktree)
	f.Write(lib, files{"README.md": "edited\n"})
	_, err := f.Client.Snapshot(t.Context(), worktree)
	expect.Fails(t, err, "edited in the submodule lib")

	patched := f.worktree("patched")
	f.Write(patched, files{"lib/README.md": "patched\n"})
	expect.Equal(t, f.snapshot(patched), f.snapshot(patched))
}
