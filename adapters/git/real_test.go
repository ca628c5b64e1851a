//go:build realtools

package git_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/adapters/git/gittest"
	"pablo/core/expect"
	"pablo/core/git"
	"pablo/core/task"
	"pablo/core/workflow"
)

// useGit puts one of the installed versions first on PATH.
func useGit(t *testing.T, name string) {
	t.Helper()
	bin := filepath.Join(os.Getenv("PABLO_TOOLS"), name, "bin")
	if !exists(bin, "git") {
		t.Fatal("set PABLO_TOOLS to the folder of the test tools")
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
}

func TestRealThePackagesTestsPassOnOtherGits(t *testing.T) {
	for name, formats := range map[string][]string{
		"oldest-git": nil,
		"newest-git": {"GIT_DEFAULT_HASH=sha256", "GIT_DEFAULT_REF_FORMAT=reftable"},
	} {
		t.Run(name, func(t *testing.T) {
			useGit(t, name)
			suite := exec.CommandContext(t.Context(), os.Args[0], "-test.skip=^TestReal")
			suite.Env = append(os.Environ(), formats...)
			if out, err := suite.CombinedOutput(); err != nil {
				t.Errorf("%v:\n%s", err, out)
			}
		})
	}
}

func TestRealConfiguredHooksRunOnlyWhereOthersDo(t *testing.T) {
	useGit(t, "newest-git")
	f, ctx := fixture{gittest.NewRepo(t), t}, t.Context()
	next := f.Commit(f.Clone, "Next", files{"next": "next\n"})
	log := f.Path("ran")
	for _, event := range strings.Fields("post-checkout post-index-change reference-transaction post-rewrite post-commit pre-commit pre-push") {
		f.Configure("[hook \"my " + event + "\"]\nevent = " + event + "\ncommand = echo " + event + " >>" + log)
	}
	f.Configure("[hook \"off\"]\nevent = pre-push\ncommand = false\nenabled = false")
	ran := func() string {
		content, _ := os.ReadFile(log)
		expect.OK(t, os.RemoveAll(log))
		return string(content)
	}

	mine := f.worktree("mine")
	expect.Contains(t, ran(), "post-checkout")

	theirs := f.Path("theirs")
	expect.OK(t, f.Client.AddWorktree(ctx, git.NewWorktree{Clone: f.Clone, Path: theirs, From: next, Untrusted: true}))
	f.Write(theirs, files{"new": "new\n"})
	expect.OK(t, f.Client.Diff(ctx, theirs, f.First, "", new(strings.Builder)))
	expect.Equal(t, ran(), "")

	onto := f.Commit(mine, "Mine", files{"mine": "mine\n"})
	tip := f.Commit(f.Clone, "Later", files{"later": "later\n"})
	ran()
	scratch := f.Path("scratch")
	expect.OK(t, f.Client.AddScratch(ctx, f.Clone, scratch, tip))
	_, err := f.Client.Rebase(ctx, scratch, "main", task.Rebase{Tip: tip, Onto: task.ForkPoint{Commit: onto}})
	expect.OK(t, err)
	expect.Equal(t, ran(), "")

	agent := exec.CommandContext(ctx, "git", "commit", "--allow-empty", "-m", "An agent's")
	agent.Dir, agent.Env = scratch, slices.Concat(f.Env, f.Client.ScratchEnv())
	expect.OK(t, agent.Run())
	expect.Equal(t, strings.Contains(ran(), "-commit"), false)

	work := f.Head(scratch)
	expect.OK(t, f.Client.Move(ctx, workflow.Move{Clone: f.Clone, Branch: "mine", From: onto, To: work, Confined: true}))
	expect.Equal(t, ran(), "")

	push := git.Push{Dir: mine, Remote: f.Origin, Branch: "main", Commit: work, Lease: f.First}
	f.Git(f.Bare, "config", "hook.my reference-transaction.enabled", "false")
	expect.OK(t, f.Client.PublishConfined(ctx, push, func(script, _ string) error {
		expect.OK(t, exec.CommandContext(ctx, "sh", "-c", script).Run())
		expect.Equal(t, ran(), "pre-push origin "+f.Bare+"\n")
		return nil
	}))
	expect.Equal(t, ran(), "")

	f.Configure("[hook \"strict\"]\nevent = pre-push\ncommand = false")
	push.Commit, push.Lease = onto, work
	expect.Fails(t, f.Client.PublishConfined(ctx, push, func(script, _ string) error { return exec.CommandContext(ctx, "sh", "-c", script).Run() }), "exit status 1")
	expect.Equal(t, f.Tip("main"), work)
}

func TestRealASubmoduleIsFoundWhereverGitKeepsIt(t *testing.T) {
	useGit(t, "newest-git")
	f := fixture{gittest.NewRepo(t), t}
	f.Git(f.Clone, "config", "core.repositoryFormatVersion", "1")
	f.Git(f.Clone, "config", "extensions.submodulePathConfig", "true")
	f.Git(f.Clone, "submodule", "add", f.World.Repo("lib").URL, "lib")
	f.Git(f.Clone, "submodule", "add", "--name", "lib/hooks", f.World.Repo("other").URL, "other")
	f.Commit(filepath.Join(f.Clone, "other"), "Only here", nil)
	f.Commit(f.Clone, "Add both", nil)
	expect.Fails(t, f.push(f.Clone, "main", ""), "nobody could fetch")
}
