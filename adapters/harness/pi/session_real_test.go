//go:build realtools

package pi_test

import (
	"net/http"
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/harness/pi"
	"pablo/core/agent"
)

func TestRealAPersonsSessionIsSeen(t *testing.T) {
	overloaded := harnesstest.Reply{Status: http.StatusServiceUnavailable, Code: "overloaded_error", Text: "Overloaded"}
	harnesstest.SeesSessions(t, harnesstest.Pi, pi.Describe(), agent.Profile{Model: "scripted/small"}, func(string) {}, overloaded)
}
