package git_test

import (
	"path/filepath"
	"sync"
	"testing"

	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/task"
)

func TestDefaultBranchComesFromTheRemote(t *testing.T) {
	f := setUp(t)
	f.Git(f.Clone, "remote", "set-head", "origin", "main")
	trunk := f.ColleaguePushes("develop", files{"a": "a"})
	f.Git(f.Bare, "update-ref", "refs/archive/refs/heads/old", string(trunk))
	tips := map[task.Branch]task.SHA{"main": f.First, "develop": trunk}
	for head, want := range map[string]task.Branch{"develop": "develop", "unborn": "main"} {
		f.Git(f.Bare, "symbolic-ref", "HEAD", "refs/heads/"+head)
		got, err := f.Client.RemoteBranches(t.Context(), f.Clone, f.Origin)
		expect.OK(t, err)
		expect.Equal(t, got, git.RemoteBranches{Default: want, Tips: tips})
	}
}

func TestFetchChangesOneRef(t *testing.T) {
	f := setUp(t)
	theirs := f.ColleaguePushes("topic", files{"a": "a"})
	f.Git(f.Bare, "tag", "topic", string(f.First))
	f.Git(f.Clone, "tag", "mine")
	f.Git(f.Clone, "config", "--add", "remote.origin.fetch", "+refs/heads/*:refs/heads/*")
	_, err := f.Client.Tracking(t.Context(), f.Clone, f.Origin, "topic")
	is(t, err, fault.ErrNotFound)

	tip, err := f.Client.Fetch(t.Context(), f.Clone, f.Origin, "topic")
	expect.OK(t, err)
	expect.Equal(t, tip, theirs)
	expect.Equal(t, f.refs(f.Clone), []string{"refs/heads/main", "refs/remotes/origin/main", "refs/remotes/origin/topic", "refs/tags/mine"})
	expect.Equal(t, exists(f.Clone, ".git", "FETCH_HEAD"), false)

	_, err = f.Client.Fetch(t.Context(), f.Clone, f.Origin, "absent")
	is(t, err, fault.ErrNotFound)
	_, err = f.Client.Fetch(t.Context(), f.Clone, f.Origin, "*")
	expect.Fails(t, err, "not a valid branch name")
}

func TestFetchGetsPastTheRefOfADeletedBranch(t *testing.T) {
	f := setUp(t)
	f.Git(f.Clone, "update-ref", "refs/remotes/origin/feat", "HEAD")
	theirs := f.ColleaguePushes("feat/x", files{"a": "a"})
	tip, err := f.Client.Fetch(t.Context(), f.Clone, f.Origin, "feat/x")
	expect.OK(t, err)
	expect.Equal(t, tip, theirs)
}

func TestFetchesOfOneRefAtOnce(t *testing.T) {
	f := setUp(t)
	theirs := f.ColleaguePushes("main", files{"a": "a"})
	// The first to get there holds the ref's lock until the others have met it.
	f.Hook("reference-transaction", `[ "$1" != prepared ] || sleep 0.3`)
	var fetches sync.WaitGroup
	for range 4 {
		fetches.Go(func() {
			if tip, err := f.Client.Fetch(t.Context(), f.Clone, f.Origin, "main"); tip != theirs || err != nil {
				t.Errorf("got %s, %v", tip, err)
			}
		})
	}
	fetches.Wait()
}

func TestPullHeadOutlivesItsBranch(t *testing.T) {
	f := setUp(t)
	head := f.ColleaguePushes("topic", files{"a": "a"})
	f.Git(f.Bare, "update-ref", "refs/pull/4/head", string(head))
	f.Git(f.Bare, "branch", "-D", "topic")
	pull := task.PullRequest{PullSummary: task.PullSummary{Ref: task.PullRef{Number: 4}}}
	got, err := f.Client.FetchPull(t.Context(), f.Clone, f.Origin, pull)
	expect.OK(t, err)
	expect.Equal(t, got, head)
	pull.HeadRef = "refs/merge-requests/4/head"
	_, err = f.Client.FetchPull(t.Context(), f.Clone, f.Origin, pull)
	is(t, err, fault.ErrNotFound)
}

func TestPushSendsOneBranch(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("topic")
	commit := f.Commit(worktree, "Work", files{"a": "a"})
	f.Commit(f.Clone, "Private", nil)
	f.Git(worktree, "tag", "-m", "Private", "topic")
	f.Git(f.Clone, "config", "remote.origin.mirror", "true")
	f.Git(f.Clone, "config", "remote.origin.push", "+refs/heads/*:refs/heads/wip/*")

	expect.OK(t, f.push(worktree, "topic", ""))
	expect.OK(t, f.push(worktree, "topic", ""))
	expect.Equal(t, f.refs(f.Bare), []string{"refs/heads/main", "refs/heads/topic"})
	expect.Equal(t, []task.SHA{f.Tip("main"), f.Tip("topic")}, []task.SHA{f.First, commit})
	expect.Equal(t, f.Git(f.Clone, "for-each-ref", "--format=%(upstream)", "refs/heads/topic"), "refs/remotes/origin/topic")

	expect.Fails(t, f.Client.Push(t.Context(), git.Push{Dir: worktree, Remote: f.Origin, Branch: "topic"}), "not a commit id")
	expect.Equal(t, f.Tip("topic"), commit)
}

func TestLeaseNeverOverwritesAColleague(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("topic")
	first := f.Commit(worktree, "Work", files{"a": "a"})
	expect.OK(t, f.push(worktree, "topic", ""))
	f.Git(worktree, "commit", "--amend", "-m", "Better")
	expect.Fails(t, f.push(worktree, "topic", ""), "rejected", "git pull --rebase")
	expect.OK(t, f.push(worktree, "topic", first))

	mine := f.Head(worktree)
	theirs := f.ColleaguePushes("topic", files{"b": "b"})
	f.Git(worktree, "fetch")
	f.Git(worktree, "commit", "--amend", "-m", "Best")
	expect.Fails(t, f.push(worktree, "topic", mine), "no longer at "+mine.Short())
	expect.Equal(t, f.Tip("topic"), theirs)

	for commit, want := range map[task.SHA]bool{f.First: true, first: true, mine: true, theirs: false, "0123456789abcdef0123456789abcdef01234567": false} {
		held, err := f.Client.EverHeld(t.Context(), f.Clone, "topic", commit)
		expect.OK(t, err)
		expect.Equal(t, held, want)
	}
}

func TestRefusedPushSaysWhoRefused(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("topic")
	f.Hook("pre-push", "echo 3 tests failed; echo Connection refused >&2; exit 1")
	expect.Fails(t, f.push(worktree, "topic", ""), "pre-push hook failed", "3 tests failed", "Connection refused")

	f.Hook("pre-push", "true")
	f.Script(filepath.Join(f.Bare, "hooks", "pre-receive"), "echo sign your commits; exit 1")
	expect.Fails(t, f.push(worktree, "topic", ""), "the server refused", "sign your commits")
	expect.Equal(t, f.Tip("topic"), "")
}

func TestUnusualClones(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"--bare", "--mirror", "--single-branch", "--depth=1"} {
		t.Run(kind, func(t *testing.T) {
			f, ctx := setUp(t), t.Context()
			clone, worktree := f.Path("unusual"), f.Path("tree")
			f.ColleaguePushes("main", files{"a": "a"})
			f.Git(f.Dir, "clone", kind, "file://"+f.Bare, clone)
			theirs := f.ColleaguePushes("topic", files{"b": "b"})

			tip, err := f.Client.Fetch(ctx, clone, f.Origin, "topic")
			expect.OK(t, err)
			expect.Equal(t, tip, theirs)
			expect.OK(t, f.Client.AddWorktree(ctx, git.NewWorktree{Clone: clone, Path: worktree, Branch: "topic", From: tip}))
			f.Git(worktree, "commit", "--amend", "-m", "Mine now")
			held, err := f.Client.EverHeld(ctx, clone, "topic", theirs)
			expect.OK(t, err)
			expect.Equal(t, held, true)
			expect.OK(t, f.push(worktree, "topic", theirs))
			tip, err = f.Client.Tracking(ctx, clone, f.Origin, "topic")
			expect.OK(t, err)
			expect.Equal(t, tip, f.Head(worktree))

			expect.OK(t, f.Client.RemoveWorktree(ctx, clone, worktree, false))
			expect.OK(t, f.Client.DeleteBranch(ctx, clone, "topic", tip))
			expect.Equal(t, f.Tip("topic"), tip)
		})
	}
}
