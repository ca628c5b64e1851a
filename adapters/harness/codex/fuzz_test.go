package codex

import (
	"testing"

	"pablo/adapters/harness"
	"pablo/adapters/harness/streamtest"
	"pablo/core/agent"
)

func FuzzOutput(f *testing.F) {
	f.Setenv("CODEX_HOME", f.TempDir())
	streamtest.Fuzz(f, func() (*harness.Turn, func(line)) {
		t := newTurn(agent.Request{}, "")
		return &t.Turn, t.read
	},
		`{"type":"turn.started"}`,
		`{"type":"item.completed","item":{"type":"file_change","status":"failed"}}`,
		`{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}`,
		`{"type":"turn.completed","usage":{"input_tokens":5,"output_tokens":1}}`,
	)
}
