//go:build realtools

package claude_test

import (
	"fmt"
	"os"
	"testing"

	"pablo/adapters/harness/claude"
	"pablo/adapters/harness/harnesstest"
	"pablo/core/agent"
)

func TestRealAPersonsSessionIsSeen(t *testing.T) {
	const settled = `{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["made-up"]}, "projects": {%q: {"hasTrustDialogAccepted": true}}}`
	harnesstest.SeesSessions(t, harnesstest.Claude, claude.Describe(), agent.Profile{Model: model}, func(dir string) {
		harnesstest.Write(t, os.Getenv("HOME"), map[string]string{".claude.json": fmt.Sprintf(settled, dir)})
	})
}
