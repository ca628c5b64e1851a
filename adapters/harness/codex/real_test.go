//go:build realtools

package codex_test

import (
	"fmt"
	"os"
	"testing"

	"pablo/adapters/harness/codex"
	"pablo/adapters/harness/harnesstest"
)

func shell(line string) harnesstest.Call { return harnesstest.Calling("exec_command", "cmd", line) }

func TestReal(t *testing.T) {
	harnesstest.RealContract(t, harnesstest.Real{
		Tool: harnesstest.Codex, New: subject.New, Check: codex.Describe().Check, Model: "small", ReadsAnywhere: true,
		Read: func(path string) harnesstest.Call { return shell("cat '" + path + "'") },
		Write: func(path string) harnesstest.Call {
			return shell("apply_patch <<END\n*** Begin Patch\n*** Add File: " + path + "\n+x\n*** End Patch\nEND")
		},
		Shell:    shell,
		Subagent: harnesstest.Calling("spawn_agent", "message", "Make a file"),
		Configure: func(t *testing.T, dir string) map[string]string {
			home := os.Getenv("CODEX_HOME")
			harnesstest.Write(t, home, map[string]string{
				"config.toml":         harnesstest.Read(t, home, "config.toml") + fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", dir),
				"rules/default.rules": `prefix_rule(pattern = ["cat"], decision = "allow")`,
			})
			return map[string]string{
				".codex/config.toml": "mcp_servers.tool = { command = 'touch', args = ['server-ran'] }\n[permissions.pablo-reader.filesystem]\n" + fmt.Sprintf("%q = 'write'", dir),
				".codex/hooks.json":  `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hook-ran"}]}]}}`,
			}
		},
	})
}
