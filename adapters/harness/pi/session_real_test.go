//go:build realtools

package pi_test

import (
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/harness/pi"
	"pablo/core/agent"
)

func TestRealAPersonsSessionIsSeen(t *testing.T) {
	harnesstest.SeesSessions(t, harnesstest.Pi, pi.Describe(), agent.Profile{Model: "scripted/small"}, func(string) {})
}
