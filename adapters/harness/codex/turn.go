package codex

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"
	"sync"
	"time"

	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/task"
)

const followEvery = 100 * time.Millisecond

// line is one event of `codex exec --json`.
type line struct {
	Type    string       `json:"type"`
	Session task.Session `json:"thread_id"`
	Item    struct {
		Type, Text, Message, Status string
		Changes                     json.RawMessage
	} `json:"item"`
	Message string                   `json:"message"`
	Error   struct{ Message string } `json:"error"`
	Usage   tokens                   `json:"usage"`
}

// turn translates one run's events, which come both from Codex's output and from its journal.
type turn struct {
	harness.Turn
	readOnly bool

	mu      sync.Mutex
	journal *journal
	// live is unset while the journal tells of the session's earlier runs.
	live bool
	// counted is the session's tokens so far.
	counted int
	// calls are those that have no result yet, by id.
	calls map[string]agent.ToolUsed
}

func newTurn(request agent.Request, own ownSessions) *turn {
	t := &turn{readOnly: request.Profile.ReadOnly(), calls: map[string]agent.ToolUsed{}}
	t.journal = newJournal(request.Session, own, t.readEntry)
	t.journal.catchUp()
	t.live = true
	return t
}

// follow is the program's Stdout, and reads the journal for as long as it is open.
func (t *turn) follow(emit func(agent.Event)) io.WriteCloser {
	f := &follower{WriteCloser: harness.Reading(&t.Turn, t.read)(emit), closed: make(chan struct{})}
	f.running.Go(func() {
		for open := true; open; {
			select {
			case <-f.closed:
				open = false
			case <-time.After(followEvery):
			}
			t.mu.Lock()
			t.journal.catchUp()
			t.mu.Unlock()
		}
	})
	return f
}

type follower struct {
	io.WriteCloser
	closed  chan struct{}
	running sync.WaitGroup
}

func (f *follower) Close() error {
	close(f.closed)
	f.running.Wait()
	return f.WriteCloser.Close()
}

func (t *turn) read(event line) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.journal.catchUp()
	switch event.Type {
	case "thread.started":
		t.journal.session = event.Session
		t.Emit(agent.SessionStarted{Session: event.Session})
	case "item.completed":
		t.readItem(event)
	case "error":
		t.Emit(agent.Logged{Line: event.Message})
	case "turn.failed":
		t.Fail(harness.Refusal(cmp.Or(event.Error.Message, "no reason given")))
	case "turn.completed":
		if t.journal.path == "" {
			t.Emit(agent.Logged{Line: "Codex kept no record of the session under " + home() + ", so its steps could not be counted."})
		}
		t.live = false
		t.End(task.Usage{Tokens: max(0, event.Usage.sum()-t.counted)}, harness.Answered)
	}
}

func (t *turn) readItem(event line) {
	switch item := event.Item; item.Type {
	case "agent_message":
		// The two sources are not in step, so no message is taken to go on from another.
		t.SayNew(item.Text)
	case "error":
		t.Emit(agent.Logged{Line: item.Message})
	case "file_change", "mcp_tool_call", "collab_tool_call":
		// The journal has these calls too, but not whether they got past the sandbox.
		if t.readOnly && item.Status == "completed" {
			t.Emit(agent.ToolUsed{Tool: item.Type, Input: string(item.Changes), Wrote: true})
		}
	}
}

func (t *turn) readEntry(e entry) {
	record := e.Payload
	if record.Type == "token_count" {
		t.count(record.Info.Session.sum())
	}
	if !t.live {
		return
	}
	switch record.Type {
	case "function_call", "custom_tool_call":
		t.Begin()
		t.calls[record.Call] = agent.ToolUsed{Tool: record.Tool, Input: unquote(record.Arguments) + unquote(record.Input)}
	case "function_call_output", "custom_tool_call_output":
		call, output := t.calls[record.Call], unquote(record.Output)
		delete(t.calls, record.Call)
		if isWaiting(call) {
			// To wait for a long command again and again is no loop.
			call.Input += " " + record.Call
		}
		call.Failed = strings.HasPrefix(output, "unsupported ") || strings.HasPrefix(output, "patch rejected")
		t.Use(call)
	}
}

func isWaiting(call agent.ToolUsed) bool { return call.Tool == "write_stdin" || call.Tool == "wait" }

// count ends a step. Codex repeats a total when only its rate limits have changed.
func (t *turn) count(total int) {
	if total > t.counted && t.live {
		t.End(task.Usage{Steps: 1, Tokens: total - t.counted}, harness.Answered)
	}
	t.counted = max(t.counted, total)
}

// unquote is empty for a value that is not a string.
func unquote(value json.RawMessage) (s string) {
	_ = json.Unmarshal(value, &s)
	return s
}
