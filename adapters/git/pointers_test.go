package git_test

import (
	"testing"

	"pablo/core/expect"
	"pablo/core/git"
	"pablo/core/task"
)

func TestPushNeedsEverySubmoduleCommitPublished(t *testing.T) {
	f := setUp(t)
	worktree, lib := f.withSubmodule()
	push := func(commit, lease task.SHA) error {
		return f.Client.Push(t.Context(), git.Push{Dir: worktree, Remote: f.Origin, Branch: "work", Commit: commit, Lease: lease})
	}
	first := f.Head(worktree)
	expect.OK(t, push(first, ""))

	patch := f.Commit(lib, "Patch", files{"patch": "patch"})
	bump := f.Commit(worktree, "Bump", nil)
	expect.Fails(t, push(bump, ""), "submodule lib", patch.Short())

	// A fork is not where others look.
	f.Git(f.Dir, "init", "--bare", "fork.git")
	f.Git(lib, "remote", "add", "fork", f.Path("fork.git"))
	f.Git(lib, "push", "fork", "HEAD:refs/heads/patch")
	expect.Fails(t, push(bump, ""), "submodule lib")

	// Nor may a merge bring one in.
	merge := task.SHA(f.Git(worktree, "commit-tree", "-m", "Merge", "-p", string(first), "-p", string(f.First), string(bump)+"^{tree}"))
	expect.Fails(t, push(merge, ""), "submodule lib")
	expect.Equal(t, f.Tip("work"), first)

	// A tag will do, though no tracking ref knows of it.
	f.Git(lib, "push", "origin", "HEAD:refs/tags/v2")
	expect.OK(t, push(bump, ""))

	// A rewrite is not held up by what was pushed before.
	f.Git(lib, "push", "origin", ":refs/tags/v2")
	f.Git(worktree, "commit", "--amend", "--allow-empty", "-m", "Bump lib")
	expect.OK(t, push(f.Head(worktree), bump))
}
