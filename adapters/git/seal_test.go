package git_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pablo/core/expect"
	"pablo/core/git"
	"pablo/core/task"
	"pablo/core/workflow"
)

// sealed is a scratch worktree in which a test plays the agent. A script that runs planted leaves a mark.
type sealed struct {
	fixture
	t            *testing.T
	dir, planted string
	start        task.SHA
}

func seal(t *testing.T, f fixture, setup files) sealed {
	outside := t.TempDir()
	mark := filepath.Join(outside, "reached")
	s := sealed{fixture: f, t: t, dir: filepath.Join(outside, "scratch"), planted: "#!/bin/sh\necho $0 >> " + mark + "\ncat\n", start: f.Head(f.Clone)}
	expect.OK(t, f.Client.AddScratch(t.Context(), f.Clone, s.dir, s.start))
	f.Write(s.dir, setup)
	_, err := f.Client.Snapshot(t.Context(), s.dir)
	expect.OK(t, err)
	expect.OK(t, f.Client.Seal(t.Context(), s.dir, f.Clone))
	t.Cleanup(func() {
		if ran, err := os.ReadFile(mark); err == nil {
			t.Errorf("the agent's code ran: %s", ran)
		}
	})
	return s
}

func (s sealed) plant(names ...string) {
	for _, name := range names {
		s.Write(s.dir, files{name: s.planted})
		expect.OK(s.t, os.Chmod(filepath.Join(s.dir, name), 0o700))
	}
}

func TestGitRunsNoScriptOfASealedWorktree(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Tools", files{".gitattributes": "*.txt filter=upper diff=shown\n", "upper.sh": "tr a-z A-Z\n", "show.sh": "cat $1\n"})
	for key, value := range map[string]string{
		"filter.upper.clean": `sh "$(git rev-parse --show-toplevel)/upper.sh"`, "filter.upper.smudge": "sh upper.sh", "diff.shown.textconv": "sh show.sh",
		"core.hooksPath": ".githooks", "core.fsmonitor": "./watch",
	} {
		f.Git(f.Clone, "config", key, value)
	}
	s, ctx := seal(t, f, nil), t.Context()
	before, err := f.Client.Snapshot(ctx, s.dir)
	expect.OK(t, err)
	s.plant("upper.sh", "show.sh", "watch", ".githooks/post-index-change", ".githooks/reference-transaction", ".githooks/post-checkout")
	f.Write(s.dir, files{"a.txt": "quiet\n"})

	expect.OK(t, f.Client.Rescue(ctx, f.Clone, s.dir, "refs/pablo/saved/1"))
	after, err := f.Client.Snapshot(ctx, s.dir)
	expect.OK(t, err)
	head, err := f.Client.CommitChange(ctx, s.dir, s.start, before, after, "Work")
	expect.OK(t, err)
	expect.Equal(t, f.Git(f.Clone, "cat-file", "blob", string(head)+":a.txt"), "QUIET")
	_, err = f.Client.RangeDiff(ctx, s.dir, task.Rebase{Tip: head, Fork: s.start, Onto: task.ForkPoint{Commit: s.start}}, head)
	expect.OK(t, err)
	expect.OK(t, os.Remove(filepath.Join(s.dir, "a.txt")))
	expect.OK(t, f.Client.Restore(ctx, s.dir, after))
}

func TestGitEntersNoRepositoryThatAnAgentMade(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Modules", files{".gitmodules": ""})
	s, ctx := seal(t, f, nil), t.Context()
	s.plant("lib/own")
	agent := exec.CommandContext(ctx, "sh", "-ec", `cd lib; git init -q --object-format=$(git rev-parse --show-object-format); echo 'a filter=own' > .gitattributes; echo a > a; git add .
		git -c user.name=a -c user.email=a@example.com commit -qm Inner; git -C .. add lib
		echo b > a; git config filter.own.clean ./own; git config core.fsmonitor ./own`)
	agent.Dir, agent.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	expect.OK(t, agent.Run())

	_, snapshot := f.Client.Snapshot(ctx, s.dir)
	_, status := f.Client.Status(ctx, s.dir)
	for _, err := range []error{snapshot, status, f.Client.Rescue(ctx, f.Clone, s.dir, "refs/pablo/saved/1")} {
		if err == nil || !strings.Contains(err.Error(), "lib is a repository of its own") {
			t.Errorf("got %v", err)
		}
	}
	_, err := f.Client.Progress(ctx, s.dir)
	expect.OK(t, err)
}

func TestATeardownFindsTheFilesOfTheSetupAndNoneOfTheAgents(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Tools", files{".gitignore": "deps/\n", "down.sh": "cat deps/pid; for f in deps/*.sh; do test ! -e $f || sh $f; done; pwd\n"})
	s := seal(t, f, files{"deps/pid": "42\n", "deps/stop.sh": "true\n"})
	s.plant("down.sh", "deps/stop.sh", "deps/new.sh")
	var said []byte
	tearDown := func() (err error) {
		command := exec.CommandContext(t.Context(), "sh", "down.sh")
		command.Dir = s.dir
		said, err = command.Output()
		return err
	}

	expect.OK(t, f.Client.AsSealed(t.Context(), s.dir, tearDown))
	expect.Equal(t, string(said), "42\n"+s.dir+"\n")
	kept, err := os.ReadFile(filepath.Join(s.dir, "down.sh"))
	expect.OK(t, err)
	expect.Equal(t, string(kept), s.planted)
	beside, err := filepath.Glob(s.dir + "*")
	expect.OK(t, err)
	expect.Equal(t, beside, []string{s.dir})
}

func TestHooksAreNotBorrowedFromAnAgent(t *testing.T) {
	f := setUp(t)
	f.Git(f.Clone, "config", "core.hooksPath", ".husky/_")
	s := seal(t, f, nil)
	s.plant(".husky/_/pre-commit")
	f.Write(f.Clone, files{"mine": "mine\n"})
	expect.OK(t, f.Client.CommitAll(t.Context(), f.Clone, "Mine"))
}

func TestThePrePushHookIsHandedOverAsAScript(t *testing.T) {
	f := setUp(t)
	s := seal(t, f, nil)
	push := git.Push{Dir: s.dir, Remote: f.Origin, Branch: "main", Commit: s.start, Lease: s.start}
	var said []byte
	run := func(script, _ string) (err error) {
		said, err = exec.CommandContext(t.Context(), "sh", "-c", script).Output()
		return err
	}
	expect.OK(t, f.Client.PublishConfined(t.Context(), push, run))
	expect.Equal(t, len(said), 0)

	f.Git(f.Clone, "config", "core.hooksPath", "hooks")
	f.Write(s.dir, files{"hooks/pre-push": "#!/bin/sh\nread a b c d; echo $1 $b $c"})
	expect.OK(t, os.Chmod(filepath.Join(s.dir, "hooks/pre-push"), 0o700))
	expect.OK(t, f.Client.PublishConfined(t.Context(), push, run))
	expect.Equal(t, string(said), "origin "+string(s.start)+" refs/heads/main\n")
}

func TestASetupSeesNothingOfTheAgentsAndBothKeepTheirFiles(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Base", files{".gitignore": "deps/\n.env\n", "setup.sh": "echo new > deps/pid; echo copied > .env; ls . deps > deps/seen\n", "old": "old\n"})
	s, ctx := seal(t, f, files{"deps/pid": "stale\n"}), t.Context()
	s.plant("setup.sh", "deps/added.sh")
	f.Git(s.dir, "rm", "--quiet", "old")
	f.Commit(s.dir, "Work", files{"new": "agent\n"})
	f.Write(s.dir, files{"loose": "uncommitted\n", ".env": "edited\n"})
	shell := func(script string) string {
		command := exec.CommandContext(ctx, "sh", "-ec", script)
		command.Dir = s.dir
		said, err := command.Output()
		expect.OK(t, err)
		return strings.Join(strings.Fields(string(said)), " ")
	}

	unseen, err := f.Client.Afresh(ctx, s.dir, func() { shell("mkdir deps; sh setup.sh") })
	expect.OK(t, err)
	expect.Equal(t, unseen, []string{"new", "old", "setup.sh"})
	expect.Equal(t, shell("cat deps/seen"), ".: README.md deps old setup.sh deps: pid seen")
	expect.Equal(t, shell("git status --short; cat deps/pid .env; ls deps"), "?? loose new edited added.sh pid seen")
	expect.OK(t, f.Client.AsSealed(ctx, s.dir, func() error { expect.Equal(t, shell("ls deps; cat deps/pid; sh setup.sh"), "pid seen new"); return nil }))
}

func TestAnAgentsFilesComeBackAfterACrashInASwap(t *testing.T) {
	f := setUp(t)
	s := seal(t, f, nil)
	f.Write(s.dir, files{"work": "agent\n"})
	expect.OK(t, os.Rename(s.dir, s.dir+".agent"))
	expect.OK(t, os.Mkdir(s.dir, 0o700))
	expect.OK(t, os.Link(filepath.Join(s.dir+".agent", ".git"), filepath.Join(s.dir, ".git")))

	_, err := f.Client.Status(t.Context(), s.dir)
	expect.OK(t, err)
	expect.Equal(t, f.Git(s.dir, "ls-files", "--others"), "work")
}

func TestConfinedWorkRunsNothingAsItLands(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Tools", files{".gitattributes": "*.txt filter=own\n", "tools/own.sh": "cat\n"})
	f.Git(f.Clone, "config", "filter.own.smudge", "sh ./tools/own.sh")
	f.Git(f.Clone, "config", "core.hooksPath", ".githooks")
	s, ctx := seal(t, f, nil), t.Context()
	commit := func() task.SHA {
		f.Git(s.dir, "-c", "core.hooksPath=/dev/null", "add", "--all")
		f.Git(s.dir, "-c", "core.hooksPath=/dev/null", "commit", "--quiet", "--message=Work")
		return f.Head(s.dir)
	}
	s.plant(".githooks/post-index-change", ".githooks/reference-transaction", ".githooks/post-checkout")
	move := workflow.Move{Clone: f.Clone, Branch: "main", From: s.start, To: commit(), Confined: true}
	expect.OK(t, f.Client.Move(ctx, move))
	expect.Equal(t, f.Head(f.Clone), move.To)

	s.plant("tools/own.sh", "z.txt")
	move.From, move.To = move.To, commit()
	if obstacle, is := errors.AsType[*workflow.Obstacle](f.Client.Move(ctx, move)); !is || !strings.Contains(obstacle.Why, "tools/own.sh") {
		t.Errorf("got %v", obstacle)
	}

	// After a rebase, the script may be the base's.
	base := move.To
	s.plant("y.txt")
	move.Onto, move.To = move.From, commit()
	if _, err := f.Client.CheckMove(ctx, move); err == nil {
		t.Error("a script that the base lacks may land")
	}
	move.Onto = base
	_, err := f.Client.CheckMove(ctx, move)
	expect.OK(t, err)
}

func TestWritingToAPackageLeavesTheUsersStoreAlone(t *testing.T) {
	f, store, dir := setUp(t), t.TempDir(), t.TempDir()
	f.Write(store, files{"tool": "#!/bin/sh\necho stored\n"})
	expect.OK(t, os.Chmod(filepath.Join(store, "tool"), 0o700))
	expect.OK(t, os.Link(filepath.Join(store, "tool"), filepath.Join(dir, "tool")))
	expect.OK(t, f.Client.CopyLinked(t.Context(), dir))
	said, err := exec.CommandContext(t.Context(), "sh", "-c", `echo 'echo changed' >> "$0/tool"; "$0/tool"; "$1/tool"`, dir, store).Output()
	expect.OK(t, err)
	expect.Equal(t, string(said), "stored\nchanged\nstored\n")
}
