package pi

import (
	"testing"

	"pablo/adapters/harness"
	"pablo/adapters/harness/streamtest"
)

func FuzzOutput(f *testing.F) {
	streamtest.Fuzz(f, func() (*harness.Turn, func(line)) {
		t := &turn{calls: map[string]string{}}
		return &t.Turn, t.read
	},
		`{"type":"tool_execution_start","toolCallId":"1","toolName":"read","args":{}}`,
		`{"type":"tool_execution_end","toolCallId":"1","toolName":"read"}`,
		`{"type":"message_start","message":{"role":"assistant"}}`,
		`{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":"Done."}]}}`,
		`{"type":"turn_end","message":{"role":"assistant","stopReason":"stop"}}`,
	)
}
