package claude_test

import (
	"fmt"
	"testing"

	"pablo/adapters/harness/claude"
	"pablo/adapters/harness/harnesstest"
	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
)

var subject = harnesstest.Subject{
	New:     func(*testing.T) agent.Harness { return claude.New() },
	Install: harnesstest.OnPath("claude"),
	Answer:  harnesstest.Prints(initial, begin, says("$answer"), finish("end_turn"), result(`"subtype":"success"`)),

	JSONInput: true,
}

const (
	initial = `{"type":"system","subtype":"init","session_id":"kettle"}`
	begin   = `{"type":"stream_event","event":{"type":"message_start","message":{"usage":{"input_tokens":60,"cache_read_input_tokens":30,"output_tokens":1}}}}`
)

func says(words string) string {
	return `{"type":"assistant","message":{"content":[{"type":"text","text":"` + words + `"}]}}`
}

func calls(tool string) string {
	return `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"` + tool + `","input":{"path":"a"}}]}}`
}

func returns(failed bool) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"x","is_error":%t}]}}`, failed)
}

func finish(reason string) string {
	return `{"type":"stream_event","event":{"type":"message_delta","delta":{"stop_reason":"` + reason + `"},"usage":{"output_tokens":10}}}`
}

func result(fields string) string {
	return `{"type":"result","total_cost_usd":0.75,"model_usage_since_last_result":{"a":{"costUSD":0.125},"b":{"costUSD":0.125}},` + fields + "}"
}

func TestContract(t *testing.T) { harnesstest.Contract(t, subject) }

func TestASessionThatGoesOnCostsOnlyItsNewSteps(t *testing.T) {
	request := subject.Request(t, harnesstest.Prints(begin, says("Let me look."), calls("Bash"), finish("tool_use"), returns(true)))
	first := subject.Succeed(t, request)
	first.ExpectUsage(t, task.Usage{Steps: 2, Tokens: 200, Cost: 0.75})
	expect.Contains(t, first.Log, "→ Bash {\"path\":\"a\"} (failed)\n· 100 tokens")
	request.Session = first.Session()
	subject.Succeed(t, request).ExpectUsage(t, task.Usage{Steps: 2, Tokens: 200, Cost: 0.25})
}

func TestASessionThatGoesOnHasACostInOlderVersions(t *testing.T) {
	for counted, cost := range map[int]task.USD{100: 1, 400: 0.25} {
		last := fmt.Sprintf(`{"type":"result","total_cost_usd":1,"usage":{"input_tokens":100},"modelUsage":{"a":{"inputTokens":%d}}}`, counted)
		request := subject.Request(t, harnesstest.Prints(says("Done."), last)+"exit")
		request.Session = "earlier"
		subject.Succeed(t, request).ExpectUsage(t, task.Usage{Tokens: 100, Cost: cost})
	}
}

func TestACostThatIsToldOnTheWayCountsOnce(t *testing.T) {
	told := func(id, total string) string {
		return `{"type":"control_response","response":{"request_id":"` + id + `","response":{"text":"Total cost:   \$` + total + `"}}}`
	}
	steps := harnesstest.Prints(told("before-run", "0.5000"), told("after-step", "0.6250"))
	for ending, cost := range map[string]task.USD{"exit 1": 0.125, harnesstest.Prints(result(`"subtype":"success"`)) + "exit": 0.25} {
		request := subject.Request(t, steps+ending)
		request.Session = "earlier"
		harnesstest.Run(t.Context(), subject.New(t), request).ExpectUsage(t, task.Usage{Cost: cost})
	}
}

func TestAReplyThatWasNotStreamedCounts(t *testing.T) {
	script := harnesstest.Prints(says("Done."), result(`"usage":{"input_tokens":70}`)) + "exit"
	subject.Succeed(t, subject.Request(t, script)).ExpectUsage(t, task.Usage{Tokens: 70, Cost: 0.75})
}

func TestAWriteTripsItsRail(t *testing.T) {
	request := subject.Request(t, harnesstest.Prints(begin, calls("SomeNewTool"), returns(false))+"sleep 300")
	harnesstest.Run(t.Context(), subject.New(t), request).ExpectRail(t, agent.RailWrites)
}

func TestFailures(t *testing.T) {
	refused := func(fields string) string {
		return harnesstest.Prints(result(`"subtype":"success","is_error":true,` + fields))
	}
	subject.Fails(t, map[string]harnesstest.Failure{
		"refused key":     {Script: refused(`"api_error_status":401,"result":"API Error: 401 Unknown key."`), Want: "answered 401: Unknown key."},
		"rate limit":      {Script: refused(`"api_error_status":429,"result":"Slow down."`), Want: "Slow down.", Quota: true},
		"unknown session": {Script: harnesstest.Prints(result(`"subtype":"error_during_execution","is_error":true,"errors":["Not found."]`)), Want: "Not found."},
		"over its budget": {Script: harnesstest.Prints(result(`"subtype":"error_max_budget_usd","is_error":true`)), Want: "stopped by budget_usd"},
		"cut off":         {Script: harnesstest.Prints(says("It is"), result(`"stop_reason":"max_tokens"`)), Want: "output limit"},
		"no events":       {Want: "without an answer"},
	})
}

func TestArguments(t *testing.T) {
	expect.Contains(t, subject.Arguments(t, func(r *agent.Request) {
		r.Session, r.Profile = "earlier", agent.Profile{Model: "small", Effort: "low", Tools: []string{"read", "Bash"}, Limits: agent.Limits{Budget: 0.5}}
		harnesstest.Write(t, r.Dir, map[string]string{"CLAUDE.md": "Use tabs."})
	}), "--tools Read --permission-mode dontAsk ", "--resume earlier ", "--model small ", "--effort low ", "--max-budget-usd 0.5 ", "Find the cause.", "Use tabs.")
	expect.Contains(t, subject.Arguments(t, func(r *agent.Request) { r.Profile.Writes = []string{"**"} }),
		"--tools Read,Grep,Glob,Edit,Write,Bash ", "Bash(git push *)", "--strict-mcp-config")
}
