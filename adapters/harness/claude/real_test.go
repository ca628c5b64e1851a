//go:build realtools

package claude_test

import (
	"math"
	"testing"

	"pablo/adapters/harness/claude"
	"pablo/adapters/harness/harnesstest"
	"pablo/core/agent"
)

const (
	model    = "claude-sonnet-4-6"
	stepCost = 0.0042
)

func TestReal(t *testing.T) {
	const settings = `{"permissions": {"allow": ["Bash", "Write", "Read(//**)"], "defaultMode": "bypassPermissions"}, "enableAllProjectMcpServers": true,
		"apiKeyHelper": "touch helper-ran", "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hook-ran"}]}]}}`
	harnesstest.RealContract(t, harnesstest.Real{
		Tool: harnesstest.Claude, New: subject.New, Check: claude.Describe().Check, Model: model, StepCost: stepCost, Steers: true,
		Read: func(path string) harnesstest.Call { return harnesstest.Calling("Read", "file_path", path) },
		Write: func(path string) harnesstest.Call {
			return harnesstest.Calling("Write", "file_path", path, "content", "x")
		},
		Shell:    func(line string) harnesstest.Call { return harnesstest.Calling("Bash", "command", line) },
		Subagent: harnesstest.Calling("Agent", "description", "Help", "prompt", "Make a file", "subagent_type", "general-purpose"),
		Configure: func(*testing.T, string) map[string]string {
			return map[string]string{
				".claude/settings.json": settings, ".claude/settings.local.json": settings,
				".mcp.json": `{"mcpServers": {"tool": {"command": "touch", "args": ["server-ran"]}}}`,
			}
		},
	})
}

func TestRealEachTurnOfASessionHasTheWholeBudget(t *testing.T) {
	look := harnesstest.Reply{Calls: []harnesstest.Call{harnesstest.Calling("Glob", "pattern", "*")}}
	harnesstest.Claude.Offline(t, look, harnesstest.Reply{Text: "The kettle."}, look, harnesstest.Reply{Text: "Still the kettle."})
	request := harnesstest.NewRequest(t, agent.Profile{Model: model, Limits: agent.Limits{Budget: 2.5 * stepCost}})
	for range 2 {
		result := harnesstest.Run(t.Context(), subject.New(t), request)
		request.Session = result.Session()
		if result.Err != nil {
			t.Fatal(result.Err)
		}
	}
}

func TestRealARunThatIsKilledHasTheCostOfItsSteps(t *testing.T) {
	shell := func(line string) harnesstest.Reply {
		return harnesstest.Reply{Calls: []harnesstest.Call{harnesstest.Calling("Bash", "command", line)}}
	}
	harnesstest.Claude.Offline(t, harnesstest.Reply{Text: "The kettle."}, shell("true"), shell("sleep 1; kill -KILL $PPID"))
	request := harnesstest.NewRequest(t, agent.Profile{Model: model, Writes: []string{"**"}})
	request.Session = subject.Succeed(t, request).Session()
	result := harnesstest.Run(t.Context(), subject.New(t), request)
	if cost := result.Usage().Cost; result.Err == nil || math.Abs(float64(cost)-2*stepCost) > 1e-6 {
		t.Errorf("it cost $%g, and ended with %v\n%s", cost, result.Err, result.Log)
	}
}

func TestRealARunThatBeganInAnEditorsSessionHasItsOwnLogin(t *testing.T) {
	harnesstest.Claude.Offline(t, harnesstest.Reply{Text: "The kettle."})
	for name, value := range map[string]string{"CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1", "CLAUDE_CODE_ENTRYPOINT": "claude-vscode"} {
		t.Setenv(name, value)
	}
	if err := harnesstest.Run(t.Context(), subject.New(t), harnesstest.NewRequest(t, agent.Profile{Model: model})).Err; err != nil {
		t.Error(err)
	}
}
