//go:build realtools

package codex_test

import (
	"fmt"
	"os"
	"testing"

	"pablo/adapters/harness/codex"
	"pablo/adapters/harness/harnesstest"
	"pablo/core/agent"
)

func TestRealAPersonsSessionIsSeen(t *testing.T) {
	harnesstest.SeesSessions(t, harnesstest.Codex, codex.Describe(), agent.Profile{Model: "small"}, func(dir string) {
		home := os.Getenv("CODEX_HOME")
		harnesstest.Write(t, home, map[string]string{"config.toml": harnesstest.Read(t, home, "config.toml") + fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", dir)})
	})
}
