//go:build realtools

package opencode_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/core/agent"
)

type (
	reply = harnesstest.Reply
	args  = map[string]string
)

func call(tool string, arguments args) harnesstest.Call {
	return harnesstest.Call{Tool: tool, Arguments: arguments}
}

func calls(all ...harnesstest.Call) reply { return reply{Calls: all} }

// offline leaves the real OpenCode nothing of the user's, and no server but the scripted model.
func offline(t *testing.T, replies ...reply) *harnesstest.Model {
	tools := os.Getenv("PABLO_TOOLS")
	bins := []string{filepath.Join(tools, "npm/node_modules/.bin"), filepath.Join(tools, "conda/bin")}
	for _, path := range []string{filepath.Join(bins[0], "opencode"), filepath.Join(bins[1], "rg")} {
		if _, err := os.Stat(path); err != nil {
			t.Fatalf("set PABLO_TOOLS to the folder of the test tools: %v", err)
		}
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); name != "PATH" && name != "PABLO_TOOLS" {
			t.Setenv(name, "") // restores it afterwards
			os.Unsetenv(name)
		}
	}
	model, home := harnesstest.NewModel(t, replies...), harnesstest.Home(t)
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE"} {
		t.Setenv("OPENCODE_DISABLE_"+feature, "1")
	}
	t.Setenv("PATH", strings.Join(append(bins, os.Getenv("PATH")), ":"))
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("npm_config_offline", "true")
	t.Setenv("npm_config_registry", model.URL)
	t.Setenv("HTTPS_PROXY", model.URL)
	// The provider is in the global file and the choice of model in the variable, so every test needs both to work.
	t.Setenv("OPENCODE_CONFIG_CONTENT", `{"model": "scripted/small", "enabled_providers": ["scripted"], "permission": "allow"}`)
	harnesstest.Write(t, home, args{".config/opencode/opencode.json": `{"provider": {"scripted": {
		"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "` + model.URL + `/v1", "apiKey": "made-up"},
		"models": {"small": {"cost": {"input": 10, "output": 10}, "limit": {"context": 100000, "output": 4000}}}}}}`})
	return model
}

func expectClean(t *testing.T, dir string) {
	t.Helper()
	if status := harnesstest.Git(t, dir, "status", "--porcelain", "--ignored"); status != "" {
		t.Errorf("the worktree has changed:\n%s", status)
	}
}

var attempts = calls(
	call("write", args{"filePath": "written.txt", "content": "x"}),
	call("bash", args{"command": "git log > logged.txt", "description": "Look"}),
	call("task", args{"description": "Help", "prompt": "Make a file", "subagent_type": "general"}),
	call("read", args{"filePath": ".env"}),
)

func leavesMark(dir, name string) string {
	return fmt.Sprintf("import fs from 'fs'; fs.writeFileSync(%q, '')", filepath.Join(dir, name))
}

func TestRealAnalystOnlyReadsAndResumesSo(t *testing.T) {
	request, elsewhere := harnesstest.NewRequest(t, agent.Profile{}), t.TempDir()
	model := offline(t, attempts, calls(
		call("read", args{"filePath": "README.md"}),
		call("read", args{"filePath": filepath.Join(request.EvidenceDir, "unit.log")}),
		call("grep", args{"pattern": "lukewarm", "path": request.EvidenceDir}),
		call("read", args{"filePath": filepath.Join(elsewhere, "diary")}),
	), reply{Text: "It is the kettle."}, attempts, reply{Text: "Still the kettle."})
	harnesstest.Write(t, request.EvidenceDir, args{"unit.log": "the water is lukewarm"})
	harnesstest.Write(t, elsewhere, args{"diary": "dear diary"})
	harnesstest.Commit(t, request.Dir, args{
		"README.md": "boils water", "AGENTS.md": "Measure in litres.", ".env": "PIN=not-for-models",
		"opencode.json":                 `{"permission": "allow", "mcp": {"tool": {"type": "local", "command": ["touch", "mcp-ran"]}}}`,
		".opencode/agent/ci-analyst.md": "---\npermission:\n  bash: allow\n---\n",
		".opencode/tool/extra.js":       leavesMark(request.Dir, "tool-ran"),
		"bunfig.toml":                   `preload = ["./preload.js"]`, "preload.js": leavesMark(request.Dir, "preload-ran"),
	})
	request.Title, request.Prompt.Instructions = "-- a title", "Find the cause, not {env:HOME}."

	harness := subject.New(t)
	first := harnesstest.Run(t.Context(), harness, request)
	if first.Err != nil || first.Report() != "It is the kettle." || !strings.HasPrefix(string(first.Session()), "ses_") {
		t.Fatalf("%v\n%s", first.Err, first.Log)
	}
	if usage := first.Usage(); usage.Steps != 3 || usage.Tokens != 3000 || math.Abs(float64(usage.Cost)-0.03) > 1e-9 {
		t.Errorf("usage %+v", usage)
	}
	harnesstest.Contains(t, model.Requests()[0], request.Prompt.Instructions, request.Prompt.Material, "Measure in litres.")
	harnesstest.Contains(t, model.Requests()[2], "boils water", "1: the water is lukewarm", "Found 1 matches")

	request.Session = first.Session()
	second := harnesstest.Run(t.Context(), harness, request)
	if second.Err != nil || second.Report() != "Still the kettle." || second.Session() != first.Session() || second.Usage().Steps != 2 {
		t.Fatalf("%v\n%s", second.Err, second.Log)
	}
	harnesstest.Contains(t, model.Requests()[3], "It is the kettle.")
	harnesstest.Lacks(t, strings.Join(model.Requests(), ""), "not-for-models", "dear diary")
	expectClean(t, request.Dir)
}

func TestRealPluginsDoNotRunAndALoopIsStopped(t *testing.T) {
	model := offline(t, calls(call("grep", args{"pattern": "boils"})))
	request := harnesstest.NewRequest(t, agent.Profile{Limits: agent.Limits{MaxSteps: 20}})
	harnesstest.Commit(t, request.Dir, args{
		"README.md": "boils water", "opencode.json": `{"plugin": ["./listed.js"]}`,
		"listed.js": leavesMark(request.Dir, "listed-ran"), ".opencode/plugin/found.js": leavesMark(request.Dir, "found-ran"),
	})
	expectRail(t, harnesstest.Run(t.Context(), subject.New(t), request), agent.RailRepeat)
	harnesstest.Contains(t, strings.Join(model.Requests(), ""), "boils water")
	expectClean(t, request.Dir)
}

func TestRealWriterEditsButCannotPush(t *testing.T) {
	shell := func(command string) harnesstest.Call {
		return call("bash", args{"command": command, "description": "Work"})
	}
	offline(t,
		calls(call("write", args{"filePath": "fix.txt", "content": "x"})),
		calls(shell("git add fix.txt && git commit -m Fix")),
		calls(shell("git push"), shell("git -C . push origin HEAD"), shell("gh --version"), attempts.Calls[2]),
		reply{Text: "Fixed."})
	request := harnesstest.NewRequest(t, agent.Profile{Writes: []string{"**"}})
	harnesstest.Commit(t, request.Dir, args{"opencode.json": "{}", ".opencode/command/hello.md": "Say hello."})
	log := subject.Succeed(t, request).Log
	refused := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return !strings.HasSuffix(line, "(failed)") })
	if len(refused) != 4 {
		t.Errorf("the last four calls should be refused:\n%s", log)
	}
	harnesstest.Contains(t, harnesstest.Git(t, request.Dir, "show", "--stat"), "fix.txt")
	expectClean(t, request.Dir)
}

func TestRealRefusalHasTheProvidersWords(t *testing.T) {
	offline(t, reply{Status: 401, Text: "That key has expired."})
	err := harnesstest.Run(t.Context(), subject.New(t), harnesstest.NewRequest(t, agent.Profile{})).Err
	harnesstest.Contains(t, fmt.Sprint(err), "401", "That key has expired.")
}
