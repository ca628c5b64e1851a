package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gitcli "pablo/adapters/git"
	"pablo/core/expect"
	"pablo/core/git"
	"pablo/core/task"
)

func (f fixture) worktrees() []git.Worktree {
	f.t.Helper()
	worktrees, err := f.Client.Worktrees(f.t.Context(), f.Clone)
	expect.OK(f.t, err)
	return worktrees
}

func TestBranchNames(t *testing.T) {
	f := setUp(t)
	for name, valid := range map[task.Branch]bool{
		"12-fix/é": true, "": false, "-x": false, "HEAD": false, "@{-1}": false, "a b": false, "a..b": false, "a.lock": false, "a/": false,
	} {
		if err := f.Client.CheckBranchName(t.Context(), name); (err == nil) != valid {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func TestAnyExistingNameMakesTheRoundTrip(t *testing.T) {
	t.Parallel()
	for kind, branch := range map[string]task.Branch{"dash": "-f", "tag": "v1", "long": task.Branch(strings.Repeat("é.", 70) + "x")} {
		t.Run(kind, func(t *testing.T) {
			f := setUp(t)
			f.Git(f.Clone, "tag", "v1")
			tip := f.Commit(f.Clone, "Second", files{"a": "a"})
			worktree := f.Path("tree")
			expect.OK(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: worktree, Branch: branch, From: tip}))
			expect.Equal(t, f.status(worktree), git.Status{Branch: branch, Head: tip})
			expect.Equal(t, f.Git(f.Clone, "for-each-ref", "--format=%(upstream)", "refs/heads/"+string(branch)), "")
			expect.OK(t, f.push(worktree, branch, ""))
			expect.Equal(t, f.Tip(branch), tip)

			expect.OK(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, false))
			expect.OK(t, f.Client.DeleteBranch(t.Context(), f.Clone, branch, tip))
			expect.Equal(t, strings.Contains(f.Read(filepath.Join(f.Clone, ".git", "config")), `"`+string(branch)), false)
		})
	}
}

func TestAddWorktreeNamesWhatIsInItsWay(t *testing.T) {
	f := setUp(t)
	f.Git(f.Clone, "branch", "feat")
	f.Git(f.Clone, "branch", "fix/x")
	f.Write(f.Path("full"), files{"mine": "mine"})
	before := f.refs(f.Clone)
	for problem, worktree := range map[string]git.NewWorktree{
		"feat already exists":       {Path: f.Path("new"), Branch: "feat", From: f.First},
		"while branch feat exists":  {Path: f.Path("new"), Branch: "feat/x", From: f.First},
		"while branch fix/x exists": {Path: f.Path("new"), Branch: "fix", From: f.First},
		"checked out in " + f.Clone: {Path: f.Path("new"), Branch: "main"},
		"absent was not found":      {Path: f.Path("new"), Branch: "absent"},
		"not an empty folder":       {Path: f.Path("full"), Branch: "new", From: f.First},
		"a..b":                      {Path: f.Path("new", "er"), Branch: "a..b", From: f.First},
	} {
		worktree.Clone = f.Clone
		expect.Fails(t, f.Client.AddWorktree(t.Context(), worktree), problem)
	}
	expect.Equal(t, f.refs(f.Clone), before)
	expect.Equal(t, exists(f.Path("new")), false)
	expect.Equal(t, f.Read(f.Path("full", "mine")), "mine")
}

func TestFailedCheckoutLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		hook, config string
		timeout      time.Duration
		words        []string
	}{
		"failing hook": {hook: "echo no licence; touch left; exit 3", words: []string{"post-checkout hook failed", "no licence"}},
		"hanging hook": {hook: "echo waiting; sleep 60", timeout: 5 * time.Second, words: []string{"post-checkout hook did not finish", "waiting"}},
		"missing lfs":  {config: "[filter \"lfs\"]\nrequired = true\nprocess = /absent/git-lfs filter-process", words: []string{"needs git-lfs"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			tip := f.Commit(f.Clone, "Add a large file", files{".gitattributes": "*.bin filter=lfs\n", "a.bin": "a"})
			hook, before := f.Hook("post-checkout", c.hook), f.refs(f.Clone)
			f.Write(f.Path("home"), files{".config/trouble": c.config + "\n"})
			f.Configure("[include]\npath = .config/trouble")
			worktree := git.NewWorktree{Clone: f.Clone, Path: f.Path("trees", "work"), Branch: "work", From: tip}

			expect.Fails(t, f.client(gitcli.Options{HookTimeout: c.timeout}).AddWorktree(t.Context(), worktree), c.words...)
			expect.Equal(t, exists(f.Path("trees")), false)
			expect.Equal(t, f.refs(f.Clone), before)
			expect.Equal(t, len(f.worktrees()), 1)

			expect.OK(t, os.Remove(hook))
			expect.OK(t, os.Remove(f.Path("home", ".config", "trouble")))
			expect.OK(t, f.Client.AddWorktree(t.Context(), worktree))
		})
	}
}

func TestLosingARaceForAFolderSparesTheWinner(t *testing.T) {
	f := setUp(t)
	f.Git(f.Clone, "branch", "work")
	var made atomic.Int32
	var racers sync.WaitGroup
	for range 4 {
		racers.Go(func() {
			if f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: f.Path("tree"), Branch: "work"}) == nil {
				made.Add(1)
			}
		})
	}
	racers.Wait()
	expect.Equal(t, made.Load(), 1)
	expect.Equal(t, f.status(f.Path("tree")), git.Status{Branch: "work", Head: f.First})
}

func TestDeletedFolderDropsOnlyItsOwnRegistration(t *testing.T) {
	f := setUp(t)
	one, two := f.worktree("one"), f.worktree("two")
	expect.OK(t, os.RemoveAll(f.Path("trees")))
	expect.OK(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: one, Branch: "one"}))
	expect.Equal(t, f.worktrees(), []git.Worktree{
		{Path: f.Clone, Branch: "main", Head: f.First},
		{Path: one, Branch: "one", Head: f.First},
		{Path: two, Branch: "two", Head: f.First, Missing: true},
	})
	for range 2 {
		expect.OK(t, f.Client.RemoveWorktree(t.Context(), f.Clone, two, false))
	}
	expect.Equal(t, len(f.worktrees()), 2)
}

func TestRemoveWorktreeKeepsWork(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	remove := func(path string, discard bool) error {
		return f.Client.RemoveWorktree(t.Context(), f.Clone, path, discard)
	}
	f.Write(worktree, files{"notes.txt": "mine"})
	expect.Fails(t, remove(worktree, false), "notes.txt")
	expect.Fails(t, remove(f.Clone, true), "main checkout")
	expect.Fails(t, remove(f.Path("home"), true), "not a worktree")

	inner := filepath.Join(worktree, "build", "inner")
	expect.OK(t, f.Client.AddWorktree(t.Context(), git.NewWorktree{Clone: f.Clone, Path: inner, From: f.First}))
	expect.Fails(t, remove(worktree, true), "is inside it")
	expect.OK(t, remove(inner, false))

	f.Git(f.Clone, "worktree", "lock", worktree)
	expect.Fails(t, remove(worktree, true), "git worktree unlock")
	f.Git(f.Clone, "worktree", "unlock", worktree)
	expect.Equal(t, exists(worktree, "notes.txt"), true)

	f.Write(worktree, files{"build/cache/file": ""})
	expect.OK(t, os.Chmod(filepath.Join(worktree, "build", "cache"), 0o500))
	expect.OK(t, remove(worktree, true))
	expect.Equal(t, exists(worktree), false)
}

func TestDeleteBranch(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	tip := f.Commit(worktree, "Unmerged, as after a squash", files{"README.md": "mine\n"})
	remove := func(at task.SHA) error { return f.Client.DeleteBranch(t.Context(), f.Clone, "work", at) }
	expect.Fails(t, remove(tip), "checked out")
	f.conflict(worktree, "rebase")
	expect.Equal(t, f.worktrees()[1].Branch, "work")
	expect.Fails(t, remove(tip), "checked out")

	expect.OK(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, true))
	expect.Fails(t, remove(f.First), "has moved")
	expect.Fails(t, remove(""), "not a commit id")
	expect.OK(t, remove(tip))
	expect.OK(t, remove(tip))
	expect.Equal(t, f.refs(f.Clone), []string{"refs/heads/main", "refs/remotes/origin/main"})
}
