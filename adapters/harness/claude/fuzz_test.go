package claude

import (
	"testing"

	"pablo/adapters/harness"
	"pablo/adapters/harness/streamtest"
	"pablo/core/agent"
)

func FuzzOutput(f *testing.F) {
	input, err := harness.NewInput()
	if err != nil {
		f.Fatal(err)
	}
	input.Release()
	streamtest.Fuzz(f, func() (*harness.Turn, func(line)) {
		t := newTurn(agent.Request{}, input)
		return &t.Turn, t.read
	},
		`{"type":"system","subtype":"init","session_id":"s"}`,
		`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Read","input":{}}]}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1"}]}}`,
		`{"type":"assistant","message":{"content":[{"type":"text","text":"Done."}]}}`,
		`{"type":"result","subtype":"success","result":"Done.","stop_reason":"end_turn","total_cost_usd":0.1}`,
	)
}
