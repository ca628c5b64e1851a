//go:build realtools

package opencode_test

import (
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/harness/opencode"
	"pablo/core/agent"
)

func TestRealAPersonsSessionIsSeen(t *testing.T) {
	for name, tool := range harnesstest.OpenCodes {
		t.Run(name, func(t *testing.T) {
			harnesstest.SeesSessions(t, tool, opencode.Describe(), agent.Profile{Writes: []string{"**"}}, func(string) {})
		})
	}
}
