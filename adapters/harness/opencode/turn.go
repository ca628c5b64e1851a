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
	// OpenCode 2 fills these.
	Type     string `json:"type"`
	Message  string `json:"message"`
	Status   int    `json:"status"`
	Response struct {
		Body string `json:"body"`
	} `json:"response"`

	// OpenCode 1 fills these.
	Name string `json:"name"`
	Data struct {
		Message string `json:"message"`
		Status  int    `json:"statusCode"`
		Body    string `json:"responseBody"`
	} `json:"data"`
}

// turn translates one run's events.
type turn struct {
	harness.Turn
	model   string
	started func(task.Session)
	session task.Session
}

func (t *turn) read(event line) {
	if t.session == "" && event.Session != "" {
		t.session = event.Session
		t.started(t.session)
	}
	switch event.Type {
	case "step_start":
		t.Begin()
	case "text":
		t.Say(event.Part.Text)
	case "tool_use":
		t.Use(toolUsed(event.Part))
	case "step_finish":
		t.End(task.Usage{Steps: 1, Tokens: event.Part.Tokens.sum(), Cost: event.Part.Cost}, harness.EndingOf(event.Part.Reason))
	case "error":
		t.Fail(t.explain(event.Error))
	}
}

func toolUsed(call part) agent.ToolUsed {
	// OpenCode turns a call of a tool that the agent lacks into a successful call of "invalid".
	failed := call.State.Status != "completed" || call.Tool == "invalid"
	harmless := []string{
		"read", "glob", "grep", "list", "lsp", "skill", "todoread", "todowrite", "webfetch", "websearch", "codesearch",
		"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource",
	}
	return agent.ToolUsed{Tool: call.Tool, Input: string(call.State.Input), Failed: failed, Wrote: !failed && !slices.Contains(harmless, call.Tool)}
}

func (t *turn) explain(f failure) error {
	message := cmp.Or(f.Message, f.Data.Message, f.Type, f.Name, "no reason given")
	refusal := &harness.ProviderError{Status: cmp.Or(f.Status, f.Data.Status), Message: message, Body: cmp.Or(f.Response.Body, f.Data.Body)}
	refusal.Spent = f.Type == "provider.quota" || strings.HasSuffix(f.Type, "-limit")
	switch {
	case f.Name == "APIError" || errors.Is(refusal, agent.ErrQuotaSpent):
		return refusal
	case f.Name == "ProviderAuthError" || f.Type == "provider.auth":
		return fmt.Errorf("%w (log in with `opencode auth login`)", refusal)
	case f.Name == "UnknownError" || f.Type == "provider.no-route":
		// OpenCode 1 says no more than that of a model that does not exist.
		return fmt.Errorf("OpenCode failed: %s (check that `opencode models` lists %s)", message, cmp.Or(t.model, "your default model"))
	case strings.HasPrefix(f.Type, "provider."):
		return refusal
	default:
		return fmt.Errorf("OpenCode failed: %s", message)
	}
}
