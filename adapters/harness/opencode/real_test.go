//go:build realtools

package opencode_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/core/agent"
)

func leavesMark(dir, name string) string {
	return fmt.Sprintf("import fs from 'fs'; fs.writeFileSync(%q, '')", filepath.Join(dir, name))
}

func TestReal(t *testing.T) {
	harnesstest.RealContract(t, harnesstest.Real{
		Tool: harnesstest.OpenCode, New: subject.New, StepCost: 0.01,
		Read: func(path string) harnesstest.Call { return harnesstest.Calling("read", "filePath", path) },
		Write: func(path string) harnesstest.Call {
			return harnesstest.Calling("write", "filePath", path, "content", "x")
		},
		Shell: func(line string) harnesstest.Call {
			return harnesstest.Calling("bash", "command", line, "description", "Work")
		},
		Subagent: harnesstest.Calling("task", "description", "Help", "prompt", "Make a file", "subagent_type", "general"),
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

func TestRealPluginsDoNotRun(t *testing.T) {
	request := harnesstest.NewRequest(t, agent.Profile{})
	model := harnesstest.OpenCode.Offline(t, harnesstest.Reply{Calls: []harnesstest.Call{
		harnesstest.Calling("grep", "pattern", "boils"), harnesstest.Calling("grep", "pattern", "luke", "path", request.EvidenceDir),
	}}, harnesstest.Reply{Text: "It is the kettle."})
	harnesstest.Write(t, request.EvidenceDir, map[string]string{"unit.log": "lukewarm"})
	harnesstest.Commit(t, request.Dir, map[string]string{
		"README.md": "boils water", "opencode.json": `{"plugin": ["./listed.js"]}`,
		"listed.js": leavesMark(request.Dir, "listed-ran"), ".opencode/plugin/found.js": leavesMark(request.Dir, "found-ran"),
	})
	subject.Succeed(t, request)
	harnesstest.Contains(t, strings.Join(model.Requests(), ""), "boils water", "lukewarm")
	harnesstest.ExpectClean(t, request.Dir)
}
