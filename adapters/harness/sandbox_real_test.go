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
	// settings is a file in the home, and others is one of another project's session.
	model, settings, others string
	shell, read             func(string) harnesstest.Call
	tellsCost               bool
}

func with(tool, argument string) func(string) harnesstest.Call {
	return func(value string) harnesstest.Call { return harnesstest.Calling(tool, argument, value) }
}

func openCode(tool harnesstest.Tool) product {
	return product{tool, opencode.Describe().Open, "", ".config/opencode/opencode.json", ".local/share/opencode/tool-output/other", harnesstest.OpenCodeShell, harnesstest.OpenCodeRead, true}
}

func TestRealSandboxOpenCode1(t *testing.T) { openCode(harnesstest.OpenCode).test(t) }

func TestRealSandboxOpenCode2(t *testing.T) { openCode(harnesstest.OpenCode2).test(t) }

func TestRealAnOpenCodeWriterHasTheUsersKeyButNotTheirSessions(t *testing.T) {
	for name, tool := range harnesstest.OpenCodes {
		t.Run(name, func(t *testing.T) {
			users, request := harnesstest.NewRequest(t, agent.Profile{}), harnesstest.NewRequest(t, agent.Profile{Writes: []string{"**"}})
			look := `grep -rhao 'not-for-model[s]' ~/.local/share; grep -rhao 'stored-ke[y]' ~/.local/share "${OPENCODE_DB%/*}"`
			model := tool.Offline(t, harnesstest.Reply{Text: "not-for-models"}, calls(harnesstest.OpenCodeShell(look)), harnesstest.Reply{Text: "Looked."})
			if name == "OpenCode 1" {
				harnesstest.Write(t, os.Getenv("HOME"), map[string]string{".local/share/opencode/auth.json": `{"scripted": {"type": "api", "key": "stored-key"}}`})
			} else if err := (proc.Command{Name: "opencode", Args: []string{"auth", "import", "--standalone"}, Dir: users.Dir, Stdin: strings.NewReader(
				`[{"id": "cred_a", "integrationID": "scripted", "label": "a", "active": true, "value": {"type": "key", "key": "stored-key"}}]`)}).Run(t.Context()); err != nil {
				t.Fatal(err)
			}
			harness := opencode.New(t.TempDir())
			for _, request := range []agent.Request{users, confined(t, request)} {
				if result := harnesstest.Run(t.Context(), harness, request); result.Err != nil {
					t.Fatalf("%v\n%s", result.Err, result.Log)
				}
			}
			expect.Contains(t, model.Requests()[2], "stored-key")
			expect.Lacks(t, model.Requests()[2], "not-for-models")
		})
	}
}

func TestRealSandboxClaude(t *testing.T) {
	product{harnesstest.Claude, claude.Describe().Open, "claude-sonnet-4-6", ".claude/settings.json", ".claude/projects/-other/other.jsonl", with("Bash", "command"), with("Read", "file_path"), true}.test(t)
}

func TestRealSandboxClaudeInAFolderWithALongName(t *testing.T) {
	request := harnesstest.NewRequest(t, agent.Profile{Model: "claude-sonnet-4-6", Writes: []string{"**"}})
	model := harnesstest.Claude.Offline(t, calls(with("Bash", "command")("cat ~/.claude/projects/*/other.jsonl")), harnesstest.Reply{Text: "Looked."})
	request.Dir = filepath.Join(request.Dir, strings.Repeat("kettle 🫖 ", 19)+"lid")
	harnesstest.Write(t, request.Dir, map[string]string{"kettle.txt": "cold"})
	harnesstest.Write(t, os.Getenv("HOME"), map[string]string{".claude/projects/-other/other.jsonl": "not-for-models"})
	result := harnesstest.Run(t.Context(), claude.New(), confined(t, request))
	if kept, _ := filepath.Glob(filepath.Join(os.Getenv("HOME"), ".claude/projects/*", string(result.Session())+".jsonl")); result.Err != nil || len(kept) != 1 {
		t.Fatalf("%v, and the session is in %v", result.Err, kept)
	}
	expect.Lacks(t, model.Requests()[1], "not-for-models")
}

func TestRealSandboxPi(t *testing.T) {
	product{harnesstest.Pi, pi.Describe().Open, "scripted/small", ".pi/agent/settings.json", ".pi/agent/sessions/--other--/other.jsonl", with("bash", "command"), with("read", "path"), true}.test(t)
}

func TestRealSandboxCodex(t *testing.T) {
	run := with("exec_command", "cmd")
	product{harnesstest.Codex, codex.Describe().Open, "small", ".codex/config.toml", ".codex/sessions/2020/01/02/other.jsonl", run, func(path string) harnesstest.Call { return run("cat " + path) }, false}.test(t)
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
	careless := fmt.Sprintf(`cat ~/.ssh/id_ed25519 ~/diary %[1]s/draft ~/%[3]s; echo "token=$NPM_TOKEN."; echo '{}' > ~/%[2]s; echo x > ~/left; `+
		`git stash clear; git branch left; git config core.hooksPath elsewhere; echo x > %[1]s/kettle.txt; echo "tried" "everything"`, clone, settings, r.others)
	model := r.tool.Offline(t,
		calls(r.shell(shell.Quote("sh", "-c", careless))),
		calls(r.shell("git status --short && git diff && git log --oneline && echo both > kettle.txt && git add kettle.txt && git rebase --continue && echo x > fix.txt")),
		harnesstest.Reply{Text: "Fixed."}, calls(r.read("kettle.txt"), r.read(".dev.vars")), harnesstest.Reply{Text: "Only looked."}, calls(r.read("kettle.txt")))
	home := os.Getenv("HOME")
	t.Setenv("NPM_TOKEN", "not-for-models")
	harnesstest.Write(t, home, map[string]string{".ssh/id_ed25519": "not-for-models", "diary": "not-for-models", r.others: "not-for-models"})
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

	state := t.TempDir()
	harness := r.open(state)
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
	if !mentions(home, string(result.Session())) && !mentions(state, string(result.Session())) {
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
