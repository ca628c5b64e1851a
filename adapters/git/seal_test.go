package git_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/core/git"
	"pablo/core/task"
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
	must(t, f.Client.AddScratch(t.Context(), f.Clone, s.dir, s.start))
	f.Write(s.dir, setup)
	_, err := f.Client.Snapshot(t.Context(), s.dir)
	must(t, err)
	must(t, f.Client.Seal(t.Context(), s.dir, f.Clone))
	time.Sleep(20 * time.Millisecond) // the disk's clock is coarse, and a real agent takes longer to start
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
		must(s.t, os.Chmod(filepath.Join(s.dir, name), 0o700))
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
	must(t, err)
	s.plant("upper.sh", "show.sh", "watch", ".githooks/post-index-change", ".githooks/reference-transaction", ".githooks/post-checkout")
	f.Write(s.dir, files{"a.txt": "quiet\n"})

	must(t, f.Client.Rescue(ctx, f.Clone, s.dir, "refs/pablo/saved/1"))
	after, err := f.Client.Snapshot(ctx, s.dir)
	must(t, err)
	head, err := f.Client.CommitChange(ctx, s.dir, s.start, before, after, "Work")
	must(t, err)
	equal(t, f.Git(f.Clone, "cat-file", "blob", string(head)+":a.txt"), "QUIET")
	_, err = f.Client.RangeDiff(ctx, s.dir, task.Rebase{Tip: head, Fork: s.start, Onto: task.ForkPoint{Commit: s.start}}, head)
	must(t, err)
	must(t, os.Remove(filepath.Join(s.dir, "a.txt")))
	must(t, f.Client.Restore(ctx, s.dir, after))

	named, err := f.Client.RunsByItself(ctx, f.Clone, []string{"a.txt", "upper.sh", "watch", "lib/upper.sh"})
	must(t, err)
	equal(t, named, []string{"upper.sh", "watch"})
}

func TestGitEntersNoRepositoryThatAnAgentMade(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Modules", files{".gitmodules": ""})
	s, ctx := seal(t, f, nil), t.Context()
	s.plant("lib/own")
	agent := exec.CommandContext(ctx, "sh", "-ec", `cd lib; git init -q; echo 'a filter=own' > .gitattributes; echo a > a; git add .
		git -c user.name=a -c user.email=a@example.com commit -qm Inner; git -C .. add lib
		echo b > a; git config filter.own.clean ./own; git config core.fsmonitor ./own`)
	agent.Dir, agent.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	must(t, agent.Run())

	_, snapshot := f.Client.Snapshot(ctx, s.dir)
	_, status := f.Client.Status(ctx, s.dir)
	for _, err := range []error{snapshot, status, f.Client.Rescue(ctx, f.Clone, s.dir, "refs/pablo/saved/1")} {
		if err == nil || !strings.Contains(err.Error(), "lib is a repository of its own") {
			t.Errorf("got %v", err)
		}
	}
	_, err := f.Client.Progress(ctx, s.dir)
	must(t, err)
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

	must(t, f.Client.AsSealed(t.Context(), s.dir, tearDown))
	equal(t, string(said), "42\n"+s.dir+"\n")
	kept, err := os.ReadFile(filepath.Join(s.dir, "down.sh"))
	must(t, err)
	equal(t, string(kept), s.planted)
	beside, err := filepath.Glob(s.dir + "*")
	must(t, err)
	equal(t, beside, []string{s.dir})
}

func TestHooksAreNotBorrowedFromAnAgent(t *testing.T) {
	f := setUp(t)
	f.Git(f.Clone, "config", "core.hooksPath", ".husky/_")
	s := seal(t, f, nil)
	s.plant(".husky/_/pre-commit")
	f.Write(f.Clone, files{"mine": "mine\n"})
	must(t, f.Client.CommitAll(t.Context(), f.Clone, "Mine"))
}

func TestThePrePushHookIsHandedOverAsAScript(t *testing.T) {
	f := setUp(t)
	s := seal(t, f, nil)
	push := git.Push{Dir: s.dir, Remote: f.Origin, Branch: "work", Commit: s.start, Lease: s.start}
	var said []byte
	run := func(script, _ string) (err error) {
		said, err = exec.CommandContext(t.Context(), "sh", "-c", script).Output()
		return err
	}
	must(t, f.Client.PrePush(t.Context(), push, run))
	equal(t, len(said), 0)

	f.Git(f.Clone, "config", "core.hooksPath", "hooks")
	f.Write(s.dir, files{"hooks/pre-push": "#!/bin/sh\nread a b c d; echo $1 $b $c"})
	must(t, os.Chmod(filepath.Join(s.dir, "hooks/pre-push"), 0o700))
	must(t, f.Client.PrePush(t.Context(), push, run))
	equal(t, string(said), "origin "+string(s.start)+" refs/heads/work\n")
}

func TestASetupSeesTheBasesVersionOfWhatTheAgentWrote(t *testing.T) {
	f := setUp(t)
	base := f.Commit(f.Clone, "Base", files{"setup.sh": "base\n"})
	work := f.Commit(f.Clone, "Work", files{"setup.sh": "agent\n", "new": "agent\n", "mine": "mine\n"})
	dir, ctx := filepath.Join(t.TempDir(), "scratch"), t.Context()
	blend, err := f.Client.Blend(ctx, f.Clone, work, base, []string{"setup.sh", "new"})
	must(t, err)
	equal(t, f.Git(f.Clone, "diff", "--name-only", string(base), string(blend)), "mine")

	must(t, f.Client.AddScratch(ctx, f.Clone, dir, blend))
	f.Write(dir, files{"README.md": "edited by the setup\n"})
	changed, err := f.Client.SwitchScratch(ctx, dir, work)
	must(t, err)
	equal(t, changed, []string{"new", "setup.sh"})
	equal(t, []string{string(f.Head(dir)), f.Git(dir, "diff", "--name-only", "HEAD")}, []string{string(work), "README.md"})
}
