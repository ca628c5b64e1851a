//go:build realtools

package opencode_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/harness/opencode"
	"pablo/core/agent"
	"pablo/core/expect"
)

func leavesMark(dir, name string) string {
	return fmt.Sprintf("import fs from 'fs'; fs.writeFileSync(%q, '')", filepath.Join(dir, name))
}

func onBoth(t *testing.T, test func(*testing.T, harnesstest.Tool)) {
	for name, tool := range harnesstest.OpenCodes {
		t.Run(name, func(t *testing.T) { test(t, tool) })
	}
}

func TestRealOpenCode1(t *testing.T) {
	realContract(t, harnesstest.OpenCode, harnesstest.Calling("task", "description", "Help", "prompt", "Make a file", "subagent_type", "general"))
}

func TestRealOpenCode2(t *testing.T) {
	realContract(t, harnesstest.OpenCode2, harnesstest.Calling("subagent", "description", "Help", "prompt", "Make a file", "agent", "general"))
}

func realContract(t *testing.T, tool harnesstest.Tool, subagent harnesstest.Call) {
	harnesstest.RealContract(t, harnesstest.Real{
		Tool: tool, New: subject.New, Check: opencode.Describe().Check, StepCost: 0.01,
		Read: harnesstest.OpenCodeRead, Shell: harnesstest.OpenCodeShell, Subagent: subagent,
		Write: func(path string) harnesstest.Call { return harnesstest.OpenCodeWrite(path, "x") },
		Configure: func(_ *testing.T, dir string) map[string]string {
			return map[string]string{
				"opencode.json":                 `{"permission": "allow", "mcp": {"tool": {"type": "local", "command": ["touch", "mcp-ran"]}}}`,
				".opencode/agent/ci-analyst.md": "---\npermission:\n  bash: allow\n---\n",
				".opencode/tool/extra.js":       leavesMark(dir, "tool-ran"),
				"bunfig.toml":                   `preload = ["./preload.js"]`, "preload.js": leavesMark(dir, "preload-ran"),
			}
		},
	})
}

func TestRealPluginsDoNotRun(t *testing.T) { onBoth(t, pluginsDoNotRun) }

func pluginsDoNotRun(t *testing.T, tool harnesstest.Tool) {
	request := harnesstest.NewRequest(t, agent.Profile{})
	model := tool.Offline(t, harnesstest.Reply{Calls: []harnesstest.Call{
		harnesstest.Calling("grep", "pattern", "boils"), harnesstest.Calling("grep", "pattern", "luke", "path", request.EvidenceDir),
	}}, harnesstest.Reply{Text: "It is the kettle."})
	harnesstest.Write(t, request.EvidenceDir, map[string]string{"unit.log": "lukewarm"})
	harnesstest.Commit(t, request.Dir, map[string]string{
		"README.md": "boils water", "opencode.json": `{"plugin": ["./listed.js"]}`,
		"listed.js": leavesMark(request.Dir, "listed-ran"), ".opencode/plugin/found.js": leavesMark(request.Dir, "found-ran"),
		".opencode/plugins/found.js": leavesMark(request.Dir, "also-ran"),
	})
	subject.Succeed(t, request)
	expect.Contains(t, strings.Join(model.Requests(), ""), "boils water", "lukewarm")
	harnesstest.ExpectClean(t, request.Dir)
}

func TestRealNoLinkOrSearchReachesASecret(t *testing.T) {
	onBoth(t, func(t *testing.T, tool harnesstest.Tool) {
		harnesstest.KeepsSecrets(t, tool, subject.New(t), agent.Profile{}, harnesstest.OpenCodeRead, "include")
	})
}

func TestRealAnEffortThatTheModelLacksIsLeftOut(t *testing.T) {
	model := harnesstest.OpenCode2.Offline(t, harnesstest.Reply{Text: "It is the kettle."})
	for _, effort := range []string{"high", "heroic"} {
		t.Log(subject.Succeed(t, harnesstest.NewRequest(t, agent.Profile{Model: "scripted/small", Effort: effort})).Log)
	}
	expect.Contains(t, model.Requests()[0], `ffort":"high"`)
	expect.Lacks(t, model.Requests()[1], `ffort":`)
}

func TestRealAStopEndsTheServerAndItsShell(t *testing.T) {
	request := harnesstest.NewRequest(t, agent.Profile{Writes: []string{"**"}})
	harnesstest.OpenCode2.Offline(t, harnesstest.Reply{Calls: []harnesstest.Call{
		harnesstest.OpenCodeShell("echo $PPID $$ > pids.new; mv pids.new pids; sleep 300"),
	}})
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		defer stop()
		for ctx.Err() == nil {
			if _, err := os.Stat(filepath.Join(request.Dir, "pids")); err == nil {
				return
			}
			time.Sleep(50 * time.Millisecond)
		}
	}()
	if result := harnesstest.Run(ctx, subject.New(t), request); !errors.Is(result.Err, context.Canceled) {
		t.Fatalf("%v\n%s", result.Err, result.Log)
	}
	for pid := range strings.FieldsSeq(harnesstest.Read(t, request.Dir, "pids")) {
		harnesstest.ExpectEnded(t, pid)
	}
}

func TestRealAWriterIsRefusedTheForge(t *testing.T) {
	onBoth(t, func(t *testing.T, tool harnesstest.Tool) {
		request := harnesstest.NewRequest(t, agent.Profile{Writes: []string{"**"}})
		model := tool.Offline(t, harnesstest.Reply{Calls: []harnesstest.Call{harnesstest.OpenCodeShell("gh --version")}}, harnesstest.Reply{Text: "No."})
		expect.Contains(t, subject.Succeed(t, request).Log, "(failed)")
		expect.Lacks(t, model.Requests()[1], "gh version")
	})
}
