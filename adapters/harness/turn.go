package harness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"pablo/core/agent"
	"pablo/core/task"
)

// Ending is how a step ended.
type Ending int

// The endings.
const (
	// GoesOn is a step after which the model should be asked again.
	GoesOn Ending = iota
	Answered
	// CutOff is an answer that reached the model's output limit.
	CutOff
)

// EndingOf reads a model's reason for stopping, in any provider's spelling.
func EndingOf(reason string) Ending {
	switch reason {
	case "stop", "end_turn", "stop_sequence":
		return Answered
	case "length", "max_tokens":
		return CutOff
	default:
		return GoesOn
	}
}

// Turn makes events of a run's steps, and remembers what decides its outcome.
type Turn struct {
	Emit func(agent.Event)

	step   struct{ spoke, usedTools bool }
	spoke  bool
	ending Ending
	err    error
}

// Reading is a Program's Stdout that gives each line of JSON to read, which goes on to call the turn.
func Reading[T any](t *Turn, read func(T)) func(func(agent.Event)) io.WriteCloser {
	return func(emit func(agent.Event)) io.WriteCloser {
		t.Emit = emit
		return JSONLines(emit, read)
	}
}

// Begin starts a step.
func (t *Turn) Begin() {
	t.ending = GoesOn
	t.Emit(agent.StepBegan{})
}

// Say makes one message of a step's blocks of text.
func (t *Turn) Say(words string) {
	if strings.TrimSpace(words) == "" {
		return
	}
	if t.step.spoke {
		words = "\n\n" + words
	}
	t.Emit(agent.Said{Text: words, Continues: t.step.spoke})
	t.spoke, t.step.spoke = true, true
}

// SayNew starts a message.
func (t *Turn) SayNew(words string) {
	t.step.spoke = false
	t.Say(words)
}

// Use reports a finished tool call, whose Input is its arguments as JSON.
func (t *Turn) Use(call agent.ToolUsed) {
	t.step.usedTools = true
	var arguments map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Input), &arguments) == nil {
		// A model that is going round in circles still rewords its description of a command.
		delete(arguments, "description")
		call.Input = string(Encode(arguments))
	}
	t.Emit(call)
}

// End finishes a step.
func (t *Turn) End(usage task.Usage, ending Ending) {
	t.ending = ending
	// Some providers say that they have finished along with tool calls, and the harness then goes on.
	t.Emit(agent.Consumed{Usage: usage, Final: ending == Answered && !t.step.usedTools})
	t.step.spoke, t.step.usedTools = false, false
}

// Fail logs a failure. The first one is the run's.
func (t *Turn) Fail(err error) {
	t.Emit(agent.Logged{Line: err.Error()})
	t.err = cmp.Or(t.err, err)
}

// Outcome is the run's error. An exit status of zero is not enough, since a program can exit so with no answer.
func (t *Turn) Outcome(ctx context.Context, exit error) error {
	switch {
	case exit != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case t.err != nil || exit != nil:
		return cmp.Or(t.err, exit)
	case t.ending == CutOff:
		return errors.New("the answer was cut off at the model's output limit")
	case t.ending != Answered || !t.spoke:
		return errors.New("the agent ended without an answer")
	default:
		return nil
	}
}

// Encode is compact JSON, with sorted keys, of a value that cannot fail to encode.
func Encode[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
