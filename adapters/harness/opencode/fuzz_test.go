package opencode

import (
	"testing"

	"pablo/adapters/harness"
	"pablo/adapters/harness/streamtest"
	"pablo/core/task"
)

func FuzzOutput(f *testing.F) {
	streamtest.Fuzz(f, func() (*harness.Turn, func(line)) {
		t := &turn{started: func(task.Session) {}}
		return &t.Turn, t.read
	},
		`{"type":"step_start","sessionID":"s"}`,
		`{"type":"tool_use","part":{"tool":"read","state":{"status":"completed","input":{"path":"a"}}}}`,
		`{"type":"text","part":{"text":"Done."}}`,
		`{"type":"step_finish","part":{"reason":"stop","cost":0.1,"tokens":{"input":5,"cache":{"read":1}}}}`,
	)
}
