package pi

import (
	"cmp"
	"encoding/json"
	"slices"

	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/task"
)

// line is one event of `pi --mode json`.
type line struct {
	Type    string                `json:"type"`
	Session task.Session          `json:"id"`
	Message message               `json:"message"`
	Call    string                `json:"toolCallId"`
	Tool    string                `json:"toolName"`
	Args    json.RawMessage       `json:"args"`
	IsError bool                  `json:"isError"`
	Result  struct{ Usage spent } `json:"result"`
}

type message struct {
	Role string
	// CustomType and Details are steer.js's: a message of its own stands for so many of the user's.
	CustomType string
	Details    json.RawMessage
	// Content is a list of blocks in the model's messages, and may be a string in others.
	Content      json.RawMessage
	StopReason   string
	ErrorMessage string
	Usage        spent
}

type spent struct {
	Input, Output, CacheRead, CacheWrite int
	Cost                                 struct{ Total task.USD }
}

func (s spent) usage(steps int) task.Usage {
	return task.Usage{Steps: steps, Tokens: s.Input + s.Output + s.CacheRead + s.CacheWrite, Cost: s.Cost.Total}
}

// turn translates one run's events.
type turn struct {
	harness.Turn
	place harness.Workplace
	steer func(message string) bool
	// calls holds the arguments of those that are under way, by id.
	calls map[string]string
	// refusal is the last step's only, since pi tries again after some.
	refusal error
	ending  harness.Ending
}

func (t *turn) read(event line) {
	fromModel := event.Message.Role == "assistant"
	switch {
	case event.Type == "session":
		t.place.Start(event.Session, t.Emit)
		t.Emit(agent.Steerable{Send: t.steer})
	case event.Type == "message_end" && event.Message.CustomType == "pablo":
		t.readSteer(event.Message)
	case event.Type == "message_start" && fromModel:
		t.Begin()
	case event.Type == "message_end" && fromModel:
		t.readReply(event.Message)
	case event.Type == "tool_execution_start":
		t.calls[event.Call] = string(event.Args)
		t.Emit(agent.ToolBegan{Tool: event.Tool, Input: string(event.Args)})
	case event.Type == "tool_execution_end":
		wrote := !event.IsError && !slices.Contains(toolNames.Reading, event.Tool)
		t.Use(agent.ToolUsed{Tool: event.Tool, Input: t.calls[event.Call], Failed: event.IsError, Wrote: wrote})
		delete(t.calls, event.Call)
	case event.Type == "turn_end":
		t.endStep(event.Message)
	case event.Type == "compaction_end": // summing up a long session is a call of the model too
		t.End(event.Result.Usage.usage(0), t.ending)
	}
}

func (t *turn) readSteer(steer message) {
	const most = 1000
	var details struct{ Count int }
	_ = json.Unmarshal(steer.Details, &details) // with no count, the messages wait for the next turn
	for range min(details.Count, most) {
		t.Emit(agent.Heard{})
	}
}

func (t *turn) readReply(reply message) {
	var blocks []struct{ Type, Text string }
	_ = json.Unmarshal(reply.Content, &blocks) // a reply with no blocks says nothing
	for _, block := range blocks {
		if block.Type == "text" {
			t.Say(block.Text)
		}
	}
}

func (t *turn) endStep(reply message) {
	usage := reply.Usage.usage(1)
	t.refusal, t.ending = nil, harness.EndingOf(reply.StopReason)
	if reply.StopReason == "error" {
		t.refusal, usage.Steps = harness.Refusal(cmp.Or(reply.ErrorMessage, "no reason given")), 0
	}
	t.End(usage, t.ending)
}
