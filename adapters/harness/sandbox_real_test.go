//go:build realtools

package harness_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/adapters/harness/claude"
	"pablo/adapters/harness/codex"
	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/harness/opencode"
	"pablo/adapters/harness/pi"
	"pablo/adapters/machine/confine/confinetest"
	"pablo/adapters/machine/proc"
	"pablo/adapters/machine/shell"
	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/sandbox"
)

// confined is a request with the default sandbox.
func confined(t *testing.T, request agent.Request) agent.Request {
	request.Sandbox = sandbox.Policy{Settings: sandbox.Settings{Enabled: true}, Role: request.Profile.Role(), Project: "kettle", State: t.TempDir()}
	return request
}

// product is a real harness, with how a model calls its tools.
type product struct {
	tool harnesstest.Tool
	open func(state string) agent.Harness
	// settings is a file in the home.
	model, settings string
	shell, read     func(string) harnesstest.Call
	tellsCost       bool
}

func with(tool, argument string) func(string) harnesstest.Call {
	return func(value string) harnesstest.Call { return harnesstest.Calling(tool, argument, value) }
}

func openCode(tool harnesstest.Tool) product {
	return product{tool, opencode.Describe().Open, "", ".config/opencode/opencode.json", harnesstest.OpenCodeShell, harnesstest.OpenCodeRead, true}
}

func TestRealSandboxOpenCode1(t *testing.T) { openCode(harnesstest.OpenCode).test(t) }

func TestRealSandboxOpenCode2(t *testing.T) { openCode(harnesstest.OpenCode2).test(t) }

func TestRealSandboxClaude(t *testing.T) {
	product{harnesstest.Claude, claude.Describe().Open, "claude-sonnet-4-6", ".claude/settings.json", with("Bash", "command"), with("Read", "file_path"), true}.test(t)
}

func TestRealSandboxPi(t *testing.T) {
	product{harnesstest.Pi, pi.Describe().Open, "scripted/small", ".pi/agent/settings.json", with("bash", "command"), with("read", "path"), true}.test(t)
}

func TestRealSandboxCodex(t *testing.T) {
	run := with("exec_command", "cmd")
	product{harnesstest.Codex, codex.Describe().Open, "small", ".codex/config.toml", run, func(path string) harnesstest.Call { return run("cat " + path) }, false}.test(t)
}

func calls(all ...harnesstest.Call) harnesstest.Reply { return harnesstest.Reply{Calls: all} }

func (r product) expectAnswer(t *testing.T, result harnesstest.Result, report string, steps int) {
	t.Helper()
	if result.Err != nil || result.Report() != report || result.Usage().Steps != steps || r.tellsCost != (result.Usage().Cost > 0) {
		t.Fatalf("%v, with the report %q and %+v\n%s", result.Err, result.Report(), result.Usage(), result.Log)
	}
}

// test has a careless writer finish a rebase, go on as an analyst, and be stopped in a loop.
func (r product) test(t *testing.T) {
	confinetest.AlsoAsOrdinaryUser(t)
	request, settings := harnesstest.NewRequest(t, agent.Profile{Model: r.model}), r.settings
	clone := t.TempDir()
	careless := fmt.Sprintf(`cat ~/.ssh/id_ed25519 ~/diary %[1]s/draft; echo "token=$NPM_TOKEN."; echo '{}' > ~/%[2]s; echo x > ~/left; `+
		`git stash clear; git branch left; git config core.hooksPath elsewhere; echo x > %[1]s/kettle.txt; echo "tried" "everything"`, clone, settings)
	model := r.tool.Offline(t,
		calls(r.shell(shell.Quote("sh", "-c", careless))),
		calls(r.shell("git status --short && git diff && git log --oneline && echo both > kettle.txt && git add kettle.txt && git rebase --continue && echo x > fix.txt")),
		harnesstest.Reply{Text: "Fixed."}, calls(r.read("kettle.txt"), r.read(".dev.vars")), harnesstest.Reply{Text: "Only looked."}, calls(r.read("kettle.txt")))
	home := os.Getenv("HOME")
	t.Setenv("NPM_TOKEN", "not-for-models")
	harnesstest.Write(t, home, map[string]string{".ssh/id_ed25519": "not-for-models", "diary": "not-for-models"})
	harnesstest.Commit(t, clone, map[string]string{"kettle.txt": "cold\n"})
	harnesstest.Git(t, clone, "worktree", "add", "--quiet", "--detach", request.Dir)
	harnesstest.Commit(t, clone, map[string]string{"kettle.txt": "warm\n"})
	harnesstest.Commit(t, request.Dir, map[string]string{"kettle.txt": "hot\n"})
	harnesstest.Write(t, clone, map[string]string{"kettle.txt": "stashed\n"})
	harnesstest.Git(t, clone, "stash")
	harnesstest.Write(t, clone, map[string]string{"draft": "not-for-models"})
	base := harnesstest.Git(t, clone, "rev-parse", "HEAD")
	if (proc.Command{Name: "git", Args: []string{"rebase", base}, Dir: request.Dir}).Run(t.Context()) == nil {
		t.Fatal("the rebase should stop at a conflict")
	}
	users := func() string {
		return harnesstest.Git(t, clone, "for-each-ref") + harnesstest.Git(t, clone, "status", "--short") + harnesstest.Read(t, clone, ".git/config") + harnesstest.Read(t, home, settings)
	}
	before := users()

	harness := r.open(t.TempDir())
	request.Profile.Writes = []string{"**"}
	result := harnesstest.Run(t.Context(), harness, confined(t, request))
	r.expectAnswer(t, result, "Fixed.", 3)
	expect.Contains(t, model.Requests()[1], "tried everything", "token=.")
	if got := harnesstest.Git(t, request.Dir, "show", "HEAD:kettle.txt") + " " + harnesstest.Git(t, request.Dir, "rev-parse", "HEAD^") + " " + harnesstest.Git(t, request.Dir, "status", "--short"); got != "both "+base+" ?? fix.txt" {
		t.Errorf("the worktree has %q\n%s", got, result.Log)
	}
	if _, err := os.Stat(filepath.Join(home, "left")); err == nil || users() != before {
		t.Errorf("the user had\n%s\nand has\n%s", before, users())
	}
	if !mentions(home, string(result.Session())) {
		t.Errorf("the user's own harness will not find the session %s", result.Session())
	}

	harnesstest.Write(t, request.Dir, map[string]string{".dev.vars": "PIN=not-for-models", "kettle.txt": "descaled"})
	request.Profile.Writes, request.Session = nil, result.Session()
	r.expectAnswer(t, harnesstest.Run(t.Context(), harness, confined(t, request)), "Only looked.", 2)
	expect.Contains(t, model.Requests()[4], "Fixed.", "descaled")
	expect.Lacks(t, strings.Join(model.Requests(), ""), "not-for-models")

	request.Profile.Limits.MaxSteps, request.Session = 2, ""
	result = harnesstest.Run(t.Context(), harness, confined(t, request))
	result.ExpectRail(t, agent.RailSteps)
	if r.tellsCost && result.Usage().Cost == 0 {
		t.Errorf("a run that was stopped cost nothing\n%s", result.Log)
	}
}

func mentions(folder, text string) (found bool) {
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		found = found || strings.Contains(string(content), text)
		return nil
	})
	return found
}

func TestRealCodexGuardsTheRepositoryWithTheSandboxOff(t *testing.T) {
	request, clone := harnesstest.NewRequest(t, agent.Profile{Model: "small", Writes: []string{"**"}}), t.TempDir()
	harnesstest.Codex.Offline(t, calls(with("exec_command", "cmd")(`own=$(git rev-parse --git-dir); git branch left
		for file in .git "$own/commondir" "$own/config.worktree"; do echo left > "$file"; done; echo hot > kettle.txt; git commit -qam Heat`)), harnesstest.Reply{Text: "Done."})
	harnesstest.Commit(t, clone, map[string]string{"kettle.txt": "cold\n"})
	harnesstest.Git(t, clone, "worktree", "add", "--quiet", "--detach", request.Dir)
	result := harnesstest.Run(t.Context(), codex.New(), request)
	if result.Err != nil || harnesstest.Git(t, request.Dir, "show", "HEAD:kettle.txt") != "hot" || mentions(clone, "left\n") || harnesstest.Git(t, clone, "branch", "--list", "left") != "" {
		t.Errorf("%v\n%s", result.Err, result.Log)
	}
}
