//go:build realtools

package claude_test

import (
	"testing"

	"pablo/adapters/harness/harnesstest"
)

func TestReal(t *testing.T) {
	const settings = `{"permissions": {"allow": ["Bash", "Write", "Read(//**)"], "defaultMode": "bypassPermissions"}, "enableAllProjectMcpServers": true,
		"apiKeyHelper": "touch helper-ran", "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hook-ran"}]}]}}`
	harnesstest.RealContract(t, harnesstest.Real{
		Tool: harnesstest.Claude, New: subject.New, Model: "claude-sonnet-4-6", StepCost: 0.0042,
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
