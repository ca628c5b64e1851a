package agent

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"time"

	"pablo/core/english"
	"pablo/core/task"
)

const (
	maxRepeats = 5
	maxReport  = 64 << 10
)

// Watch folds a run's events into its result, and says when a rail trips. It is safe for concurrent use.
// Once a rail has tripped, every later Observe and Tick returns that same error.
type Watch struct {
	profile Profile

	mu      sync.Mutex
	tripped *Tripped
	session task.Session
	usage   task.Usage
	report  ends
	call    ToolBegan

	elapsed, quiet time.Duration
	inStep         bool
	answered       bool
	lastCall       [sha256.Size]byte
	repeats        int
}

// NewWatch watches one run.
func NewWatch(profile Profile) *Watch {
	return &Watch{profile: profile, report: ends{limit: maxReport}}
}

// Observe takes in one event. Its error is a *Tripped.
func (w *Watch) Observe(event Event) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch event := event.(type) {
	case Logged, Steerable:
		// A harness that only complains on stderr is making no progress.
		return w.verdict()
	case SessionStarted:
		w.session = event.Session
	case StepBegan:
		w.inStep = true
	case Said:
		w.addText(event)
	case Heard:
		w.answered = false
	case ToolBegan:
		w.call = event
	case ToolUsed:
		w.call = ToolBegan{event.Tool, event.Input}
		w.checkCall(event)
	case Paid:
		w.usage.Cost += event.Cost
	case Consumed:
		w.inStep, w.answered = false, event.Final
		w.usage = w.usage.Plus(event.Usage)
		// Limits exist to prevent further spending. A final answer is paid for, and nothing follows it.
		if !event.Final {
			w.checkUsage()
		}
	}
	w.quiet = 0
	return w.verdict()
}

// Tick advances the run's clock by the time spent awake since the last tick. Its error is a *Tripped.
func (w *Watch) Tick(awake time.Duration, streams bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.elapsed += awake
	// Within a step, an agent with a shell may be waiting for a long build, of which no event tells.
	if !w.inStep || w.profile.ReadOnly() {
		w.quiet += awake
	}
	switch limits := w.profile.Limits; {
	case streams && reached(w.quiet, limits.Silence):
		w.trip(RailSilence, "the agent said nothing for %s; the model's quota may be spent, or its provider down", english.Duration(limits.Silence))
	case reached(w.elapsed, limits.Timeout):
		w.trip(RailTimeout, "the agent had not finished after %s", english.Duration(limits.Timeout))
	}
	return w.verdict()
}

// Report is the agent's last message. Of a very long one it is the start and the end.
func (w *Watch) Report() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.TrimSpace(w.report.String())
}

// Session is the run's conversation, or empty if the harness has named none.
func (w *Watch) Session() task.Session {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.session
}

// Usage is what the run has consumed so far.
func (w *Watch) Usage() task.Usage {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.usage
}

// LatestCall is the tool call that is under way, or else the last.
func (w *Watch) LatestCall() ToolBegan {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.call
}

// Answered reports whether the agent has given its final answer, so that ending it would save nothing.
func (w *Watch) Answered() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.answered
}

func (w *Watch) addText(said Said) {
	if !said.Continues {
		if strings.TrimSpace(said.Text) == "" {
			return
		}
		w.report = ends{limit: maxReport}
	}
	w.report.add(said.Text)
}

func (w *Watch) checkCall(call ToolUsed) {
	if call.Wrote && w.profile.ReadOnly() {
		w.trip(RailWrites, "a read-only agent used %s, which can change files; check the worktree, which was left as it is", inline(call.Tool))
	}
	if sum := sha256.Sum256([]byte(call.Tool + "\x00" + call.Input)); sum != w.lastCall {
		w.lastCall, w.repeats = sum, 0
	}
	w.repeats++
	if w.repeats >= maxRepeats {
		w.trip(RailRepeat, "the agent is in a loop, and made the same %s call %d times in a row", inline(call.Tool), maxRepeats)
	}
}

func (w *Watch) checkUsage() {
	switch used, limits := w.usage, w.profile.Limits; {
	case reached(used.Cost, limits.Budget):
		w.trip(RailBudget, "the agent had no answer after spending $%.2f, and a run may spend $%g", used.Cost, limits.Budget)
	case reached(used.Tokens, limits.MaxTokens):
		w.trip(RailTokens, "the agent had no answer after %d tokens, and a run may use %d", used.Tokens, limits.MaxTokens)
	case reached(used.Steps, limits.MaxSteps):
		w.trip(RailSteps, "the agent had no answer after step %d, the last that a run may take", used.Steps)
	}
}

func (w *Watch) trip(rail Rail, format string, args ...any) {
	if w.tripped == nil {
		w.tripped = &Tripped{Rail: rail, Detail: fmt.Sprintf(format, args...)}
	}
}

func (w *Watch) verdict() error {
	if w.tripped == nil {
		return nil
	}
	return w.tripped
}

func reached[T ~int | ~int64 | ~float64](used, limit T) bool { return limit > 0 && used >= limit }
