package sim

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"pablo/core/agent"
	"pablo/core/task"
)

const (
	stepTime = 600 * time.Millisecond
	// charTime has a report of a thousand characters appear over three seconds.
	charTime      = 3 * time.Millisecond
	charsPerToken = 4
	// tokensPerCall is what a tool's output adds to the conversation.
	tokensPerCall = 1800
	tokenPrice    = task.USD(3) / 1_000_000
)

// Script is what a simulated agent does in one run: a step for each call, and then its report.
type Script struct {
	Calls  []agent.ToolUsed
	Report string
}

// Harness is an agent that asks no model and starts no process.
type Harness struct {
	// Script decides a run. Its error fails the run.
	Script func(context.Context, agent.Request) (Script, error)
	// Sleep lets time pass, and returns an error if the context ends first.
	Sleep func(context.Context, time.Duration) error
}

var _ agent.Harness = Harness{}

// Installed finds nothing missing.
func (Harness) Installed(agent.Profile) error { return nil }

// Streams is true: the report comes line by line.
func (Harness) Streams() bool { return true }

// Run plays the script.
func (h Harness) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	emit(agent.SessionStarted{Session: cmp.Or(request.Session, task.Session("sim-"+strings.ToLower(rand.Text()[:8])))})
	script, err := h.Script(ctx, request)
	if err != nil {
		return err
	}
	// As with a real model, each step pays for the whole conversation so far.
	tokens := len(request.Prompt.String()) / charsPerToken
	consume := func(more int, final bool) {
		tokens += more
		emit(agent.Consumed{Usage: task.Usage{Steps: 1, Tokens: tokens, Cost: task.USD(tokens) * tokenPrice}, Final: final})
	}
	for _, call := range script.Calls {
		emit(agent.StepBegan{})
		if err := h.Sleep(ctx, stepTime); err != nil {
			return err
		}
		emit(call)
		consume(tokensPerCall, false)
	}
	emit(agent.StepBegan{})
	begun := false
	for line := range strings.Lines(script.Report) {
		if err := h.Sleep(ctx, time.Duration(len(line))*charTime); err != nil {
			return err
		}
		emit(agent.Said{Text: line, Continues: begun})
		begun = true
	}
	consume(len(script.Report)/charsPerToken, true)
	return nil
}

// Reopen only says what a real harness would do, and waits so that a window stays open to be read.
func (Harness) Reopen(_ agent.Profile, _ string, session task.Session) []string {
	const script = `echo "This agent is simulated. A real one would open $0 here. Press Enter."; read -r _ || true`
	return []string{"sh", "-c", script, cmp.Or(string(session), "a new session")}
}
