package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/task"
)

// line is one event of `claude --output-format stream-json`.
type line struct {
	Type    string       `json:"type"`
	Subtype string       `json:"subtype"`
	Session task.Session `json:"session_id"`
	Event   partial      `json:"event"`
	// Message is an object in some events and a string in others.
	Message json.RawMessage `json:"message"`
	// Synthetic marks an error that is dressed up as a message of the model's.
	Synthetic bool `json:"is_api_error_message"`
	// Echo marks a message of pablo's, which has now joined the conversation.
	Echo bool `json:"isReplay"`
	// Response answers a question of pablo's.
	Response response `json:"response"`
	retry
	result
}

type retry struct {
	Attempt int `json:"attempt"`
	Status  int `json:"error_status"`
}

type result struct {
	Result     string   `json:"result"`
	IsError    bool     `json:"is_error"`
	Errors     []string `json:"errors"`
	APIStatus  int      `json:"api_error_status"`
	StopReason string   `json:"stop_reason"`
	Usage      tokens   `json:"usage"`
	// From 2.1.277 on, SessionCost and SessionUsage include the session's earlier runs.
	// RunCosts never does, but came later.
	SessionUsage map[string]struct{ InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int } `json:"modelUsage"`
	SessionCost  task.USD                                                                                           `json:"total_cost_usd"`
	RunCosts     map[string]struct{ CostUSD task.USD }                                                              `json:"model_usage_since_last_result"`
}

// partial is an event of the provider's own stream.
type partial struct {
	Type    string `json:"type"`
	Message struct {
		Usage tokens `json:"usage"`
	} `json:"message"`
	Delta struct {
		StopReason string `json:"stop_reason"`
	} `json:"delta"`
	Usage tokens `json:"usage"`
}

type tokens struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

func (t tokens) sum() int { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// updated allows for a later count that leaves out what has not changed.
func (t tokens) updated(later tokens) tokens {
	return tokens{max(t.Input, later.Input), max(t.Output, later.Output), max(t.CacheRead, later.CacheRead), max(t.CacheWrite, later.CacheWrite)}
}

type block struct {
	Type    string          `json:"type"`
	Text    string          `json:"text"`
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Input   json.RawMessage `json:"input"`
	Answers string          `json:"tool_use_id"`
	IsError bool            `json:"is_error"`
}

// turn translates one run's events.
type turn struct {
	harness.Turn
	request agent.Request
	input   *harness.Input
	// prompted is set once the prompt has been echoed.
	prompted bool
	// mu guards unheard, which are the later messages that have not.
	mu      sync.Mutex
	unheard []string
	// paid is the session's cost as of the last result. A message that comes during the answer gets a result of its own.
	paid  *task.USD
	meter meter

	// calls are those that have no result yet, by id.
	calls map[string]block
	used  tokens
	// stopReason is set between the end of the model's reply and that of its last call.
	stopReason string
	counted    int
}

func newTurn(request agent.Request, input *harness.Input) *turn {
	return &turn{request: request, input: input, calls: map[string]block{}}
}

// userLine is a message as `--input-format stream-json` takes it.
func userLine(words string) string {
	return fmt.Sprintf(`{"type":"user","message":{"role":"user","content":%s}}`, harness.Encode(words))
}

func (t *turn) steer(message string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unheard = append(t.unheard, message)
	return t.input.Send(userLine(message))
}

// heardIn counts the messages in an echo. Those that waited together come back as one, as a text or as a list of blocks.
func (t *turn) heardIn(echo json.RawMessage) (count int) {
	if !t.prompted {
		t.prompted = true
		return 0
	}
	var plain struct{ Content string }
	var listed struct{ Content []block }
	if json.Unmarshal(echo, &plain) != nil && json.Unmarshal(echo, &listed) == nil {
		for _, part := range listed.Content {
			plain.Content += part.Text
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	count = min(len(t.unheard), 1)
	for rest := plain.Content; count < len(t.unheard); count++ {
		_, rest, _ = strings.Cut(rest, t.unheard[count-1])
		if !strings.Contains(rest, t.unheard[count]) {
			break
		}
	}
	t.unheard = t.unheard[count:]
	return count
}

func (t *turn) read(event line) {
	switch event.Type {
	case "system":
		t.readNotice(event)
	case "stream_event":
		t.readPartial(event.Event)
	case "assistant", "user":
		var message struct{ Content []block }
		if event.Echo {
			for range t.heardIn(event.Message) {
				t.Emit(agent.Heard{})
			}
		} else if !event.Synthetic && json.Unmarshal(event.Message, &message) == nil {
			for _, part := range message.Content {
				t.readBlock(part, event.Type == "assistant")
			}
		}
	case "control_response":
		if t.paid == nil {
			t.Emit(agent.Paid{Cost: t.meter.read(event.Response)})
		}
	case "result":
		t.input.Close() // it then answers what it still has, and ends
		t.endStep()
		t.conclude(event.Subtype, event.result)
	}
	if len(t.calls) == 0 {
		t.endStep()
	}
}

func (t *turn) readNotice(event line) {
	switch event.Subtype {
	case "init":
		t.Emit(agent.SessionStarted{Session: event.Session})
		t.Emit(agent.Steerable{Send: t.steer})
	case "api_retry":
		t.Emit(agent.Logged{Line: fmt.Sprintf("The model's provider failed (status %d). Retry %d.", event.Status, event.Attempt)})
	}
}

func (t *turn) readPartial(event partial) {
	switch event.Type {
	case "message_start":
		t.endStep()
		t.used = event.Message.Usage
		t.Begin()
	case "message_delta":
		t.used, t.stopReason = t.used.updated(event.Usage), event.Delta.StopReason
	case "message_stop":
		if len(t.calls) > 0 { // after an answer comes the result, which is not rounded
			t.input.Send(costQuestion(afterStep))
		}
	}
}

func (t *turn) readBlock(part block, fromModel bool) {
	switch {
	case part.Type == "text" && fromModel:
		t.Say(part.Text)
	case part.Type == "tool_use":
		t.calls[part.ID] = part
		t.Emit(agent.ToolBegan{Tool: part.Name, Input: string(part.Input)})
	case part.Type == "tool_result":
		if call, ok := t.calls[part.Answers]; ok {
			delete(t.calls, part.Answers)
			wrote := !part.IsError && !slices.Contains(toolNames.Reading, call.Name)
			t.Use(agent.ToolUsed{Tool: call.Name, Input: string(call.Input), Failed: part.IsError, Wrote: wrote})
		}
	}
}

func (t *turn) endStep() {
	if t.stopReason == "" {
		return
	}
	t.End(task.Usage{Steps: 1, Tokens: t.used.sum()}, harness.EndingOf(t.stopReason))
	t.counted += t.used.sum()
	t.stopReason = ""
	clear(t.calls)
}

// conclude does not trust the subtype, which is "success" even when the provider has refused.
func (t *turn) conclude(subtype string, r result) {
	ending, words := harness.EndingOf(cmp.Or(r.StopReason, "end_turn")), cmp.Or(r.Result, strings.Join(r.Errors, "; "), subtype)
	// A reply that was not streamed has not been counted yet.
	usage := task.Usage{Tokens: max(0, r.Usage.sum()-t.counted), Cost: r.cost(t.request.Session != "")}
	if t.paid != nil {
		usage.Cost = max(0, r.SessionCost-*t.paid)
	}
	t.paid, t.counted = &r.SessionCost, 0
	switch {
	case subtype == "error_max_budget_usd":
		t.Fail(&agent.Tripped{Rail: agent.RailBudget, Detail: fmt.Sprintf("the agent had no answer after spending $%.2f, and a run may spend $%g", usage.Cost, t.request.Profile.Limits.Budget)})
	case r.IsError && subtype == "success":
		refusal := harness.Refusal(words)
		refusal.Status = cmp.Or(r.APIStatus, refusal.Status)
		t.Fail(refusal)
	case r.IsError:
		t.Fail(fmt.Errorf("%s failed: %s", program, words))
	}
	if r.IsError {
		ending = harness.GoesOn
	}
	usage.Cost = t.meter.settle(usage.Cost)
	t.End(usage, ending)
}

func (r result) cost(resumed bool) (cost task.USD) {
	if !resumed {
		return r.SessionCost
	}
	if r.RunCosts == nil {
		return r.SessionCost * r.share()
	}
	for _, model := range r.RunCosts {
		cost += model.CostUSD
	}
	return cost
}

// share is this run's part of the tokens that SessionCost is for.
func (r result) share() task.USD {
	all := 0
	for _, m := range r.SessionUsage {
		all += m.InputTokens + m.OutputTokens + m.CacheReadInputTokens + m.CacheCreationInputTokens
	}
	if own := r.Usage.sum(); own < all {
		return task.USD(own) / task.USD(all)
	}
	return 1
}
