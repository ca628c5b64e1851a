package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gitcli "pablo/adapters/git"
	"pablo/adapters/git/gittest"
	"pablo/core/expect"
	"pablo/core/git"
	"pablo/core/task"
)

type files = gittest.Files

// contrary turns round every default that could matter. All the fixtures run under it.
const contrary = `[status]
showUntrackedFiles = no
renames = false
showStash = true
[diff]
external = false
noprefix = true
context = 0
ignoreSubmodules = all
[color]
ui = always
[log]
showSignature = true
[i18n]
logOutputEncoding = ISO-8859-1
[push]
default = matching
followTags = true
[fetch]
prune = true
pruneTags = true
[branch]
autoSetupMerge = always
[submodule]
recurse = true
[core]
quotePath = true
abbrev = 5
[commit]
cleanup = strip
[worktree]
useRelativePaths = true
[merge]
conflictStyle = zdiff3
[safe]
bareRepository = explicit`

// awkward is a name that only NUL-separated output carries.
const awkward = "a b\n\"é"

type fixture struct {
	*gittest.Repo
	t *testing.T
}

func setUp(t *testing.T) fixture {
	t.Helper()
	if testing.Short() {
		t.Skip("real git is slow")
	}
	t.Parallel()
	f := fixture{gittest.NewRepo(t), t}
	f.Configure(contrary)
	return f
}

// client is the fixture's, with other options.
func (f fixture) client(options gitcli.Options) *gitcli.Client {
	options.Env = slices.Concat(f.Env, options.Env)
	return gitcli.New(options)
}

// worktree makes a branch at the clone's HEAD, and a worktree for it.
func (f fixture) worktree(branch task.Branch) string {
	f.t.Helper()
	path := f.Path("trees", awkward, string(branch))
	expect.OK(f.t, f.Client.AddWorktree(f.t.Context(), git.NewWorktree{Clone: f.Clone, Path: path, Branch: branch, From: f.Head(f.Clone)}))
	return path
}

// withSubmodule returns a worktree that has one at lib.
func (f fixture) withSubmodule() (worktree, lib string) {
	f.t.Helper()
	f.Git(f.Clone, "submodule", "add", f.World.Repo("lib").URL, "lib")
	f.Git(f.Clone, "commit", "-m", "Add lib")
	worktree = f.worktree("work")
	return worktree, filepath.Join(worktree, "lib")
}

// conflict stops a git command, such as a rebase, at a conflict with the trunk.
func (f fixture) conflict(worktree string, command ...string) {
	f.t.Helper()
	f.Commit(f.Clone, "Theirs", files{"README.md": "theirs\n"})
	if _, err := f.Client.Run(f.t.Context(), worktree, append(command, "main")...); err == nil {
		f.t.Fatal("there was no conflict")
	}
}

func (f fixture) status(worktree string) git.Status {
	f.t.Helper()
	status, err := f.Client.Status(f.t.Context(), worktree)
	expect.OK(f.t, err)
	return status
}

func (f fixture) push(worktree string, branch task.Branch, lease task.SHA) error {
	return f.Client.Push(f.t.Context(), git.Push{Dir: worktree, Remote: f.Origin, Local: branch, Branch: branch, Commit: f.Head(worktree), Lease: lease})
}

func (f fixture) refs(dir string) []string {
	return strings.Fields(f.Git(dir, "for-each-ref", "--format=%(refname)"))
}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}
