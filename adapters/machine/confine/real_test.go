//go:build realtools && linux

package confine_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/machine/confine"
	"pablo/adapters/machine/confine/confinetest"
	"pablo/adapters/machine/proc"
	"pablo/adapters/machine/shell"
	"pablo/core/expect"
	"pablo/core/machine"
	"pablo/core/sandbox"
)

// user has a clone in their home, and a scratch worktree of it.
type user struct {
	*testing.T
	home, clone, scratch string
	policy               sandbox.Policy
}

func newUser(t *testing.T) *user {
	home := harnesstest.Home(t)
	u := &user{T: t, home: home, clone: filepath.Join(home, "code", "my shop"), scratch: filepath.Join(home, "state", "scratch", "1")}
	u.policy = sandbox.Policy{
		Settings: sandbox.Settings{Enabled: true}, Role: sandbox.Gate, Project: "shop",
		Worktree: u.scratch, State: filepath.Join(home, "state"), Hidden: []string{u.clone},
	}
	harnesstest.Commit(t, u.clone, map[string]string{"kettle.txt": "cold\n", "deploy/id_rsa": "tracked-secret\n"})
	u.git(u.clone, "worktree", "add", "--quiet", "--detach", u.scratch)
	return u
}

func (u *user) git(dir string, args ...string) string {
	u.Helper()
	return harnesstest.Git(u.T, dir, args...)
}

// run returns the output of a script inside, whether or not it fails.
func (u *user) run(script string) string {
	var out strings.Builder
	if err := (shell.Shell{}).Run(u.Context(), machine.Script{Text: script, Dir: u.scratch, Sandbox: u.policy, Output: &out}); err != nil {
		fmt.Fprintln(&out, "failed:", err)
	}
	return out.String()
}

func (u *user) expect(script, want string) {
	u.Helper()
	if got := u.run(script); strings.TrimSpace(got) != want {
		u.Errorf("%s\ngave %q, want %q", script, got, want)
	}
}

func TestRealSandbox(t *testing.T) {
	confinetest.AlsoAsOrdinaryUser(t)
	for name, test := range map[string]func(*user){
		"logins and other work are hidden": (*user).hidden, "the repository stays as it is": (*user).repository,
		"caches last, for one project": (*user).caches, "an analyst only reads": (*user).analyst,
		"a rebase goes on, with no orders": (*user).rebase, "a hint names the line that works": (*user).hints,
		"sockets are closed until opened": (*user).sockets, "linked homes and tools work": (*user).links,
		"a stop leaves time for last words": (*user).stop, "submodules can be updated": (*user).submodules,
	} {
		t.Run(name, func(t *testing.T) { test(newUser(t)) })
	}
}

func (u *user) hidden() {
	harnesstest.Write(u.T, u.home, map[string]string{
		".ssh/id_ed25519": "made-up", "diary": "made-up", "state/pablo.db": "made-up", "state/scratch/2/work": "made-up", "code/my shop/draft": "made-up",
		".cargo/credentials.toml": "made-up", ".npmrc": "fund=false\n//npm.example.com/:_authToken=made-up\n",
	})
	u.git(u.clone, "remote", "add", "origin", "https://dev:made-up@example.com/shop")
	u.git(u.clone, "config", "--global", "github.token", "made-up")
	u.Setenv("NPM_TOKEN", "made-up")
	out := u.run(`grep -rs made-u[p] "$HOME" /tmp; env; cat /proc/*/environ ~/.npmrc; git config --list`)
	expect.Lacks(u.T, out, "made-up")
	expect.Contains(u.T, out, "fund=false", "user.name=dev", "https://example.com/shop")
}

func (u *user) repository() {
	harnesstest.Write(u.T, u.clone, map[string]string{"kettle.txt": "stashed\n"})
	u.git(u.clone, "stash")
	files := func() string {
		out, err := proc.Command{Name: "sh", Args: []string{"-c", `find . ../../state/scratch/1/.git -type f -exec cksum {} + | sort`}, Dir: u.clone}.Output(u.Context())
		return fmt.Sprint(string(out), err)
	}
	before := files()
	for _, role := range []sandbox.Role{sandbox.Gate, sandbox.Writer} {
		u.policy.Role, u.policy.Write = role, []string{u.clone + "/.git", u.clone + "/.git/hooks"}
		expect.Contains(u.T, u.run(`own=$(git rev-parse --git-dir); shared=$(git rev-parse --git-common-dir)
			git stash clear; git branch new; git config a.b c; git pack-refs --all; echo x > .git; rm .git
			for file in "$own/config.worktree" "$own/commondir" "$own/pablo-accepted" "$shared/hooks/pre-push" "$shared/info/attributes" "$shared/HEAD"; do echo x > "$file"; done
			rm -rf "$shared" `+sandbox.RealObjects+`; echo tried`), "tried")
		if after := files(); after != before {
			u.Errorf("the repository was\n%s\nand is\n%s", before, after)
		}
	}
	u.policy.Role = sandbox.Gate
	u.expect("echo hot > kettle.txt && git status --short && git diff --name-only && git commit -qam Heat && git log --format=%s", "M kettle.txt\nkettle.txt\nHeat\nBegin")
	if files() != before {
		u.Error("a gate's commit was kept")
	}
}

func (u *user) caches() {
	harnesstest.Write(u.T, u.home, map[string]string{".cache/tool": "users", ".cargo/bin/tool": "#!/bin/sh\necho ran"})
	u.Setenv("XDG_CACHE_HOME", filepath.Join(u.home, ".cache"))
	u.expect(`echo warm >> ~/.cache/tool; echo x > ~/.profile; echo x > /tmp/left; ~/.cargo/bin/tool`, "ran")
	u.expect(`cat ~/.cache/tool; test -e ~/.profile || test -e /tmp/left || echo gone`, "warm\ngone")
	u.policy.Project = "depot"
	u.expect(`test -e ~/.cache/tool || echo cold`, "cold")
	if got := harnesstest.Read(u.T, u.home, ".cache/tool"); got != "users" {
		u.Errorf("the user's own cache has %q", got)
	}
}

func (u *user) analyst() {
	u.policy.Role, u.policy.Evidence = sandbox.Analyst, filepath.Join(u.policy.State, "runs", "1", "evidence")
	harnesstest.Write(u.T, u.policy.Evidence, map[string]string{"log": "lukewarm\n"})
	harnesstest.Write(u.T, u.scratch, map[string]string{"app/.env": "PIN=secret\n", ".env.example": "PIN=yours\n", "kettle.txt": "hot\n", "my notes": "secret\n"})
	u.policy.Private = []string{"my notes", "deleted.txt"}
	u.expect(`touch new 2>/dev/null || echo refused; grep -rh -e PIN -e secret .; git diff --name-only; cat `+shell.Quote(u.policy.Evidence)+`/log`, "refused\nPIN=yours\nkettle.txt\nlukewarm")

	u.scratch, u.policy.Worktree = u.clone, u.clone
	u.expect("git status --short; git log --format=%s; cat deploy/id_rsa", "Begin")
}

func (u *user) rebase() {
	u.policy.Role = sandbox.Writer
	harnesstest.Commit(u.T, u.clone, map[string]string{"kettle.txt": "warm\n"})
	harnesstest.Commit(u.T, u.scratch, map[string]string{"kettle.txt": "hot\n"})
	harnesstest.Commit(u.T, u.scratch, map[string]string{"kettle.txt": "boiling\n"})
	base := u.git(u.clone, "rev-parse", "HEAD")
	u.git(u.clone, "gc", "--quiet")
	if (proc.Command{Name: "git", Args: []string{"rebase", base}, Dir: u.scratch}).Run(u.Context()) == nil {
		u.Fatal("the rebase should stop at a conflict")
	}
	const resolve = "echo %s > kettle.txt && git add kettle.txt && GIT_EDITOR=true git rebase --continue; "
	expect.Contains(u.T, u.run(fmt.Sprintf(resolve, "both")+`state=$(git rev-parse --git-path rebase-merge)
		echo "exec touch ran" >> "$state/git-rebase-todo"; echo refs/heads/other > "$state/head-name"`), "CONFLICT")
	state := u.git(u.scratch, "rev-parse", "--git-path", "rebase-merge")
	if got := harnesstest.Read(u.T, state, "git-rebase-todo") + harnesstest.Read(u.T, state, "head-name") + u.git(u.scratch, "status", "--short"); got != "detached HEAD\nUU kettle.txt" {
		u.Errorf("the rebase is left with %q", got)
	}
	expect.Lacks(u.T, u.run(fmt.Sprintf(resolve, "all")), "error", "failed")
	if got := u.git(u.scratch, "show", "HEAD:kettle.txt", "HEAD^:kettle.txt") + u.git(u.scratch, "rev-parse", "HEAD~2") + u.git(u.scratch, "status", "--short"); got != "all\nboth"+base {
		u.Errorf("the result is %q", got)
	}
	expect.Lacks(u.T, u.git(u.scratch, "status"), "rebase")
	u.git(u.clone, "fsck", "--strict")
}

func (u *user) submodules() {
	kit := filepath.Join(u.home, "kit")
	harnesstest.Commit(u.T, kit, map[string]string{"lid.txt": "lid\n"})
	for _, u.scratch = range []string{u.scratch, u.clone} {
		u.policy.Worktree = u.scratch
		u.git(u.scratch, "-c", "protocol.file.allow=always", "submodule", "add", "--quiet", kit, "parts/kit")
		inner := filepath.Join(u.scratch, "parts", "kit")
		u.git(inner, "remote", "set-url", "origin", "https://dev:made-up@example.com/kit")
		u.expect(`git submodule update --init --recursive && cd parts/kit && git config a.b c && git branch made && git log --format=%s && git remote get-url origin`,
			"Begin\nhttps://example.com/kit")
		expect.Lacks(u.T, u.git(inner, "config", "--list")+u.git(inner, "branch"), "a.b=c", " made")
	}
}

func (u *user) hints() {
	data := filepath.Join(u.home, "data sets")
	harnesstest.Write(u.T, data, map[string]string{"a.csv": "1,2"})
	expect.Contains(u.T, u.run(`cat ~/"data sets/a.csv"`), "`read = [\"~/data sets/a.csv\"]` under [projects.shop.sandbox]")
	expect.Lacks(u.T, u.run(`cat ~/nowhere /tmp/nowhere "$PWD/nowhere" /usr/nowhere`), "sandbox")
	u.policy.Read = []string{data}
	expect.Contains(u.T, u.run(`cat ~/data*/a.csv; touch ~/"data sets/b.csv"`), "1,2", "`write = [\"~/data sets\"]`")
	u.policy.Write = []string{data}
	u.expect(`touch ~/"data sets/b.csv"`, "")
}

// TestDial is the program that sockets runs inside.
func TestDial(t *testing.T) {
	if address := os.Getenv("DIAL"); address != "" {
		network, address, _ := strings.Cut(address, " ")
		if _, err := net.Dial(network, address); err != nil {
			t.Fatal(err)
		}
	}
}

func (u *user) sockets() {
	self, _ := os.Executable()
	u.policy.Read = []string{self}
	dial := func(network, address string) string {
		listener, err := net.Listen(network, address)
		if err != nil {
			u.Fatal(err)
		}
		defer listener.Close()
		return u.run(shell.Quote("env", "DIAL="+network+" "+listener.Addr().String(), self, "-test.run=^TestDial$"))
	}
	short, err := os.MkdirTemp("", "")
	if err != nil {
		u.Fatal(err)
	}
	defer os.RemoveAll(short)
	socket := filepath.Join(short, "agent.sock")
	expect.Contains(u.T, dial("tcp", "127.0.0.1:0"), "PASS")
	expect.Contains(u.T, dial("unix", socket), "FAIL", fmt.Sprintf("`write = [%q]`", socket))
	u.policy.Write = []string{socket}
	expect.Contains(u.T, dial("unix", socket), "PASS")
	if closesAbstractSockets() {
		expect.Contains(u.T, dial("unix", "@"+socket), "not permitted")
	}
}

func (u *user) links() {
	linked := filepath.Join(u.TempDir(), "home")
	harnesstest.Write(u.T, u.home, map[string]string{
		"apps/tool/bin/tool": "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../lib/words\"", "apps/tool/lib/words": "hello", "apps/private": "made-up",
		".local/bin/other": "", ".local/lib/x": "", ".local/share/private": "made-up",
	})
	for link, target := range map[string]string{linked: u.home, filepath.Join(u.home, ".local/bin/tool"): "../../apps/tool/bin/tool"} {
		if err := os.Symlink(target, link); err != nil {
			u.Fatal(err)
		}
	}
	u.Setenv("HOME", linked)
	u.Setenv("PATH", linked+"/.local/bin:"+linked+":"+os.Getenv("PATH"))
	u.expect("tool; cat ~/apps/private ~/.local/share/private 2>/dev/null; git config user.name", "hellodev")

	// This link lies in a cache, where the second run finds it.
	harnesstest.Write(u.T, u.home, map[string]string{"dotfiles/cargo.toml": "[net]", ".cargo/env": ""})
	if err := os.Symlink("../dotfiles/cargo.toml", filepath.Join(u.home, ".cargo/config.toml")); err != nil {
		u.Fatal(err)
	}
	for range 2 {
		u.expect("cat ~/.cargo/config.toml", "[net]")
	}
}

func (u *user) stop() {
	for signal, interrupt := range map[string]bool{"INT": true, "TERM": false} {
		box, err := confine.Open(u.Context(), u.policy)
		if err != nil {
			u.Fatal(err)
		}
		defer box.Close()
		ctx, cancel := context.WithCancel(u.Context())
		go func() {
			defer cancel()
			for _, err := os.Stat(filepath.Join(u.scratch, signal)); err != nil && ctx.Err() == nil; _, err = os.Stat(filepath.Join(u.scratch, signal)) {
				time.Sleep(10 * time.Millisecond)
			}
		}()
		var out strings.Builder
		script := fmt.Sprintf("trap 'sleep 0.1; echo last words; exit' %[1]s; setsid sleep 300 & touch %[1]s; wait", signal)
		err = box.Run(ctx, proc.Command{Name: "sh", Args: []string{"-c", script}, Dir: u.scratch, Interrupt: interrupt, Stdout: &out})
		if !errors.Is(err, context.Canceled) || out.String() != "last words\n" {
			u.Errorf("on %s: %v, and it said %q", signal, err, &out)
		}
	}
}

// BenchmarkStart shows what the sandbox adds to each agent and gate, in a worktree of 1,000 files.
func BenchmarkStart(b *testing.B) {
	dir := b.TempDir()
	b.Setenv("HOME", dir)
	setUp := "git init -q clone && cd clone && seq 1000 | xargs touch && git add . && git -c user.name=dev -c user.email=dev@example.com commit -qm Begin && git worktree add -q ../scratch"
	if err := (shell.Shell{}).Run(b.Context(), machine.Script{Text: setUp, Dir: dir}); err != nil {
		b.Fatal(err)
	}
	scratch := filepath.Join(dir, "scratch")
	for _, name := range []string{"unconfined", "analyst", "writer", "gate"} {
		role := map[string]sandbox.Role{"writer": sandbox.Writer, "gate": sandbox.Gate}[name]
		policy := sandbox.Policy{Settings: sandbox.Settings{Enabled: name != "unconfined"}, Role: role, Worktree: scratch, State: filepath.Join(dir, "state")}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := (shell.Shell{}).Run(b.Context(), machine.Script{Text: ":", Dir: scratch, Sandbox: policy}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func closesAbstractSockets() bool {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0 && version >= 6
}
