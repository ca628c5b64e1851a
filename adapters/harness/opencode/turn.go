package opencode

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/task"
)

// line is one event of `opencode run --format json`.
type line struct {
	Type    string       `json:"type"`
	Session task.Session `json:"sessionID"`
	Part    part         `json:"part"`
	Error   failure      `json:"error"`
}

type part struct {
	Text  string `json:"text"`
	Tool  string `json:"tool"`
	State struct {
		Status string          `json:"status"`
		Input  json.RawMessage `json:"input"`
	} `json:"state"`
	Reason string   `json:"reason"`
	Cost   task.USD `json:"cost"`
	Tokens tokens   `json:"tokens"`
}

type tokens struct {
	Total, Input, Output, Reasoning int
	Cache                           struct{ Read, Write int }
}

// sum allows for providers that report no total.
func (t tokens) sum() int {
	return cmp.Or(t.Total, t.Input+t.Output+t.Reasoning+t.Cache.Read+t.Cache.Write)
}

type failure struct {
	Name string `json:"name"`
	Data struct {
		Message string `json:"message"`
		Status  int    `json:"statusCode"`
		Body    string `json:"responseBody"`
	} `json:"data"`
}

const reasonAnswered = "stop"

// turn translates one run's events, and remembers what decides its outcome.
type turn struct {
	model   string
	emit    func(agent.Event)
	started func(task.Session) error

	session task.Session
	step    struct{ spoke, usedTools bool }
	spoke   bool
	// reason is why the last step ended, and empty while one is under way.
	reason string
	err    error
}

func (t *turn) read(event line) {
	if t.session == "" && event.Session != "" {
		t.session = event.Session
		// A session that could not be noted is not offered for reopening.
		if err := t.started(t.session); err != nil {
			t.emit(agent.Logged{Line: err.Error()})
		} else {
			t.emit(agent.SessionStarted{Session: t.session})
		}
	}
	switch event.Type {
	case "step_start":
		t.reason = ""
		t.emit(agent.StepBegan{})
	case "text":
		t.say(event.Part.Text)
	case "tool_use":
		t.step.usedTools = true
		t.emit(toolUsed(event.Part))
	case "step_finish":
		t.reason = event.Part.Reason
		t.emit(agent.Consumed{
			Usage: task.Usage{Steps: 1, Tokens: event.Part.Tokens.sum(), Cost: event.Part.Cost},
			// Some providers say "stop" along with tool calls, and OpenCode then goes on.
			Final: t.reason == reasonAnswered && !t.step.usedTools,
		})
		t.step.spoke, t.step.usedTools = false, false
	case "error":
		err := t.explain(event.Error)
		t.emit(agent.Logged{Line: err.Error()})
		t.err = cmp.Or(t.err, err)
	}
}

// say makes one message of a step's blocks of text.
func (t *turn) say(words string) {
	if strings.TrimSpace(words) == "" {
		return
	}
	if t.step.spoke {
		words = "\n\n" + words
	}
	t.emit(agent.Said{Text: words, Continues: t.step.spoke})
	t.spoke, t.step.spoke = true, true
}

func toolUsed(call part) agent.ToolUsed {
	// OpenCode turns a call of a tool that the agent lacks into a successful call of "invalid".
	failed := call.State.Status != "completed" || call.Tool == "invalid"
	harmless := []string{
		"read", "glob", "grep", "list", "lsp", "skill", "todoread", "todowrite", "webfetch", "websearch", "codesearch",
		"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource",
	}
	input := call.State.Input
	var arguments object
	if json.Unmarshal(input, &arguments) == nil {
		// A model that is going round in circles still rewords its description of a command.
		delete(arguments, "description")
		input = encode(arguments)
	}
	return agent.ToolUsed{Tool: call.Tool, Input: string(input), Failed: failed, Wrote: !failed && !slices.Contains(harmless, call.Tool)}
}

func (t *turn) explain(f failure) error {
	message := cmp.Or(f.Data.Message, f.Name, "no reason given")
	refusal := &harness.ProviderError{Status: f.Data.Status, Message: message, Body: f.Data.Body}
	switch {
	case f.Name == "APIError" || errors.Is(refusal, agent.ErrQuotaSpent):
		return refusal
	case f.Name == "ProviderAuthError":
		return fmt.Errorf("%w (log in with `opencode auth login`)", refusal)
	case f.Name == "UnknownError":
		// This is all that OpenCode says of a model that does not exist.
		return fmt.Errorf("OpenCode failed: %s (check that `opencode models` lists %s)", message, cmp.Or(t.model, "your default model"))
	default:
		return fmt.Errorf("OpenCode failed: %s", message)
	}
}

// outcome does not go by the exit status alone: OpenCode can exit with zero and no answer.
func (t *turn) outcome(exit error) error {
	switch {
	case t.err != nil || exit != nil:
		return cmp.Or(t.err, exit)
	case t.reason == "length":
		return errors.New("the answer was cut off at the model's output limit")
	case t.reason != reasonAnswered && t.reason != "":
		return fmt.Errorf("OpenCode ended without an answer, after a step that finished with %q", t.reason)
	case t.reason == "" || !t.spoke:
		return errors.New("OpenCode ended without an answer")
	default:
		return nil
	}
}
