package codex_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/adapters/harness/codex"
	"pablo/adapters/harness/harnesstest"
	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
)

var subject = harnesstest.Subject{
	New:     func(*testing.T) agent.Harness { return codex.New() },
	Install: harnesstest.OnPath("codex"),
	Answer:  started + harnesstest.Prints(`{"type":"item.completed","item":{"type":"agent_message","text":"$answer"}}`, completed),
}

const (
	completed = `{"type":"turn.completed","usage":{"input_tokens":290,"cached_input_tokens":50,"output_tokens":10}}`
	journal   = "sessions/2030/01/02/rollout-2030-01-02T03-04-05-kettle.jsonl"
)

var started = harnesstest.Prints(`{"type":"thread.started","thread_id":"kettle"}`)

// records is shell that adds to the session's journal.
func records(entries ...string) string {
	return fmt.Sprintf("mkdir -p \"$CODEX_HOME/%s\"\n{\n%s} >> \"$CODEX_HOME/%s\"\n", filepath.Dir(journal), harnesstest.Prints(entries...), journal)
}

func total(tokens int) string {
	return fmt.Sprintf(`{"payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":%d}}}}`, tokens)
}

func uses(id int, tool string) string {
	return fmt.Sprintf(`{"payload":{"type":"function_call","call_id":"%d","name":%q,"arguments":"{}"}}
{"payload":{"type":"function_call_output","call_id":"%[1]d","output":"x"}}`, id, tool)
}

func TestContract(t *testing.T) { harnesstest.Contract(t, subject) }

func TestASessionThatGoesOnCountsOnlyItsNewSteps(t *testing.T) {
	harnesstest.Write(t, harnesstest.Home(t), map[string]string{".codex/" + journal: uses(0, "earlier") + "\n" + total(100) + "\n"})
	request := subject.Request(t, records(total(100), uses(1, "exec_command"), total(200), total(200), total(300)))
	request.Session = "kettle"
	result := subject.Succeed(t, request)
	result.ExpectUsage(t, task.Usage{Steps: 2, Tokens: 200})
	expect.Lacks(t, result.Log, "earlier")
}

func TestASessionThatWasRewoundGoesOnInItsNewJournal(t *testing.T) {
	const rewound = "sessions/2030/02/01/rollout-2030-02-01T03-04-05-kettle_again.jsonl"
	harnesstest.Write(t, harnesstest.Home(t), map[string]string{".codex/" + journal: total(50) + "\n", ".codex/" + rewound: total(100) + "\n"})
	request := subject.Request(t, strings.ReplaceAll(records(total(300)), journal, rewound))
	request.Session = "kettle"
	subject.Succeed(t, request).ExpectUsage(t, task.Usage{Steps: 1, Tokens: 200})
}

func TestWithNoJournalTokensAreCountedAtTheEnd(t *testing.T) {
	harnesstest.Home(t)
	result := subject.Succeed(t, subject.Request(t, ""))
	result.ExpectUsage(t, task.Usage{Tokens: 300})
	expect.Contains(t, result.Log, "could not be counted")
}

func TestRailsTripWhileCodexSaysNothing(t *testing.T) {
	for rail, script := range map[agent.Rail]string{
		agent.RailRepeat: records(slices.Repeat([]string{uses(1, "exec_command")}, 5)...),
		agent.RailSteps:  records(uses(1, "write_stdin"), uses(2, "write_stdin"), uses(3, "write_stdin"), uses(4, "write_stdin"), uses(5, "write_stdin"), total(100)),
		agent.RailWrites: harnesstest.Prints(`{"type":"item.completed","item":{"type":"file_change","status":"completed"}}`),
	} {
		harnesstest.Home(t)
		request := subject.Request(t, started+script+"sleep 300")
		request.Profile.Limits.MaxSteps = 1
		harnesstest.Run(t.Context(), subject.New(t), request).ExpectRail(t, rail)
	}
}

func TestFailures(t *testing.T) {
	failed := func(words string) string {
		return harnesstest.Prints(`{"type":"turn.failed","error":{"message":"`+words+`"}}`) + "exit 1"
	}
	subject.Fails(t, map[string]harnesstest.Failure{
		"refused key":  {Script: failed("unexpected status 401 Unauthorized: Unknown key."), Want: "answered 401: Unauthorized: Unknown key."},
		"rate limit":   {Script: failed("exceeded retry limit, last status: 429 Too Many Requests"), Want: "answered 429", Quota: true},
		"plan used up": {Script: failed("You have hit your usage limit."), Want: "usage limit", Quota: true},
		"no credits":   {Script: failed("Your workspace is out of credits. Add credits to continue."), Want: "out of credits", Quota: true},
		"spend cap":    {Script: failed("You hit your spend cap set in your workspace."), Want: "spend cap", Quota: true},
		"says nothing": {Script: harnesstest.Prints(completed), Want: "without an answer"},
	})
}

func TestArguments(t *testing.T) {
	home := harnesstest.Home(t)
	harnesstest.Write(t, home, map[string]string{".codex/config.toml": "[mcp_servers.'my.forge']\ncommand = 'forge'"})
	reader := subject.Arguments(t, func(r *agent.Request) {
		r.Session, r.Profile = "earlier", agent.Profile{Model: "small", Effort: "low", Tools: []string{"view_image"}}
	})
	expect.Contains(t, reader, `{"my.forge"={enabled=false}}`, "--model small ", `effort="low"`, "shell_tool=false", "untrusted", "resume earlier - ")
	expect.Lacks(t, reader, `"write"`)
	expect.Contains(t, subject.Arguments(t, func(r *agent.Request) {
		harnesstest.Commit(t, r.Dir, map[string]string{"README.md": ""})
		r.Profile.Writes = []string{"**"}
	}), `/.git"="write"`, `/.git/hooks"="read"`, "shell_tool=true")

	harnesstest.Write(t, home, map[string]string{".codex/config.toml": "[broken"})
	expect.Contains(t, fmt.Sprint(harnesstest.Run(t.Context(), subject.New(t), subject.Request(t, "")).Err), "config.toml")
}
