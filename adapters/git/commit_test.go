package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gitcli "pablo/adapters/git"
	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/task"
)

func TestCommitAllKeepsTheMessage(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	f.Write(worktree, files{awkward: "new", "README.md": "edited", ".env": "ignored"})
	for range 2 {
		expect.OK(t, f.Client.CommitAll(t.Context(), worktree, "#12 Réessayer\n\n# Why\nBecause."))
	}
	expect.Equal(t, f.status(worktree).Changes, nil)
	second := f.Head(worktree)
	third := f.Commit(worktree, "Third", nil)

	commits, err := f.Client.Commits(t.Context(), f.Clone, third, f.First, "", task.SHA(strings.Repeat("1", 40)))
	expect.OK(t, err)
	expect.Equal(t, commits, []git.Commit{{SHA: third, Subject: "Third"}, {SHA: second, Subject: "#12 Réessayer", Body: "# Why\nBecause."}})
	_, err = f.Client.Commits(t.Context(), f.Clone, task.SHA(strings.Repeat("1", 40)))
	is(t, err, fault.ErrNotFound)
}

func TestFailedCommitLeavesAllAsItWas(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		hook, config string
		options      gitcli.Options
		words        []string
	}{
		"failing hook": {hook: `printf '\033[31mlint failed\n'; exit 1`, words: []string{"commit-msg hook failed", "\nlint failed"}},
		"hanging hook": {hook: "sleep 60", options: gitcli.Options{HookTimeout: 5 * time.Second}, words: []string{"commit-msg hook did not finish"}},
		"no identity":  {options: gitcli.Options{Env: []string{"GIT_AUTHOR_NAME="}}, words: []string{"user.name"}},
		"locked key":   {config: "[commit]\ngpgSign = true\n[gpg]\nprogram = false", words: []string{"unlock your signing key"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.Hook("pre-commit", "git status")
			f.Hook("commit-msg", c.hook)
			f.Configure(c.config)
			f.Write(f.Clone, files{"README.md": "staged"})
			f.Git(f.Clone, "add", "README.md")
			f.Write(f.Clone, files{"README.md": "edited again", "new": "new"})

			expect.Fails(t, f.client(c.options).CommitAll(t.Context(), f.Clone, "Work"), c.words...)
			expect.Equal(t, f.Git(f.Clone, "status", "--porcelain", "--untracked-files"), "MM README.md\n?? new")
			expect.Equal(t, f.Git(f.Clone, "show", ":README.md"), "staged")
			expect.Equal(t, exists(f.Clone, ".git", "index.lock"), false)
		})
	}
}

func TestNestedRepositoryIsNeitherCommittedNorRescued(t *testing.T) {
	f := setUp(t)
	f.Git(f.Clone, "init", "tool")
	f.Write(f.Clone, files{"tool/main.go": "mine", "visible": "visible\n"})
	expect.Fails(t, f.Client.CommitAll(t.Context(), f.Clone, "Work"), "tool/ is a repository")
	expect.Fails(t, f.Client.Rescue(t.Context(), f.Clone, f.Clone, "refs/saved"), "tool/ is a repository")

	var patch strings.Builder
	expect.OK(t, f.Client.Diff(t.Context(), f.Clone, f.First, "", &patch))
	expect.Contains(t, patch.String(), "+visible")
}

func TestDiff(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	base := f.Commit(f.Clone, "Theirs", files{"theirs": "theirs\n"})
	head := f.Commit(worktree, "Mine", files{"README.md": "first\nchanged\nthird\n"})
	f.Write(worktree, files{"é.txt": "untracked\n", ".env": "ignored\n"})
	before := f.Git(worktree, "ls-files", "--stage")

	for end, added := range map[task.SHA]int{head: 1, "": 2} {
		var patch strings.Builder
		expect.OK(t, f.Client.Diff(t.Context(), worktree, base, end, &patch))
		expect.Contains(t, patch.String(), "--- a/README.md\n+++ b/README.md\n@@ -1,3 +1,3 @@\n first\n-second\n+changed\n")
		expect.Equal(t, strings.Count(patch.String(), "diff --git"), added)
		expect.Equal(t, strings.Contains(patch.String(), "+++ b/é.txt\n@@ -0,0 +1 @@\n+untracked"), end == "")
	}
	expect.Equal(t, f.Git(worktree, "ls-files", "--stage"), before)
}

func TestRescueSavesEverythingAndChangesNothing(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	dropped := f.Commit(worktree, "Dropped", nil)
	f.Git(worktree, "commit", "--amend", "--allow-empty", "-m", "Kept")
	f.Write(worktree, files{"README.md": "staged"})
	f.Git(worktree, "add", "README.md")
	f.Write(worktree, files{"README.md": "on disk", awkward: "untracked"})
	expect.OK(t, os.Remove(filepath.Join(worktree, ".gitignore")))
	f.Configure("[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[user]\nname =")
	before := f.status(worktree)

	expect.OK(t, f.Client.Rescue(t.Context(), f.Clone, worktree, "refs/saved/1", dropped))
	expect.Equal(t, f.Git(f.Clone, "show", "refs/saved/1:README.md"), "on disk")
	expect.Equal(t, f.Git(f.Clone, "show", "refs/saved/1:"+awkward), "untracked")
	expect.Equal(t, f.Git(f.Clone, "show", "refs/saved/1^2:README.md"), "staged")
	expect.Equal(t, f.Git(f.Clone, "rev-parse", "refs/saved/1^1", "refs/saved/1^3"), string(before.Head+"\n"+dropped))
	expect.Equal(t, f.status(worktree), before)
	expect.Equal(t, exists(f.Clone, ".git", "refs", "stash"), false)

	expect.Fails(t, f.Client.Rescue(t.Context(), f.Clone, "", "refs/saved/1", dropped), "already exists")
	expect.OK(t, f.Client.Rescue(t.Context(), f.Clone, "", "refs/saved/2", dropped, f.First))
	expect.Equal(t, f.Git(f.Clone, "rev-parse", "refs/saved/2^@"), string(dropped+"\n"+f.First))
}

func TestRescueDuringARebase(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	f.Commit(worktree, "Mine", files{"README.md": "mine\n"})
	f.Write(worktree, files{".gitignore": "put aside"})
	f.conflict(worktree, "rebase", "--autostash")

	expect.OK(t, f.Client.Rescue(t.Context(), f.Clone, worktree, "refs/saved"))
	expect.Contains(t, f.Git(f.Clone, "show", "refs/saved:README.md"), "<<<<<<<", "mine")
	expect.Contains(t, f.Git(f.Clone, "rev-list", "--format=%s", "refs/saved"), "Mine", "autostash")
	expect.Equal(t, f.status(worktree).Operation, "rebase")
}
