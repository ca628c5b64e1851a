package task

import "time"

// Actor is who brought a transition about.
type Actor string

// The actors. An agent never moves a task.
const (
	ByPoller Actor = "poller"
	ByUser   Actor = "user"
)

// Evidence identifies one fact that pablo acted on: a review, a signal, a check failing on a commit.
type Evidence string

// Cause is why a task entered a state.
type Cause struct {
	By  Actor  `json:"by"`
	Why string `json:"why"`
	// Evidence is empty for a command, which the user may repeat at will.
	Evidence []Evidence `json:"evidence,omitempty"`
	// Reviews are the ones that counted.
	Reviews []ReviewID `json:"reviews,omitempty"`
	// At is when the evidence arose, on its source's clock.
	At time.Time `json:"at,omitzero"`
	// Green is set when the cause holds only as long as CI is green.
	Green bool `json:"green,omitempty"`
}

// Transition is one line of a task's history.
type Transition struct {
	At   time.Time `json:"at"`
	From State     `json:"from"`
	To   State     `json:"to"`
	By   Actor     `json:"by"`
	Why  string    `json:"why"`
	// Deed is set if Why tells of one.
	Deed Deed `json:"deed,omitempty"`
}

// Note records something that pablo did, or chose not to do, and why.
type Note struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
	// Deed is set if other people saw it done in the user's name.
	Deed Deed `json:"deed,omitempty"`
}

// Verb is a kind of effect.
type Verb string

// The verbs of the state table.
const (
	MarkReady      Verb = "mark-ready"
	MarkDraft      Verb = "mark-draft"
	QABaseline     Verb = "qa-baseline"
	RerunFailed    Verb = "rerun-failed"
	Notify         Verb = "notify"
	LaunchAgent    Verb = "agent"
	TrackerStatus  Verb = "tracker-status"
	LaunchWorkflow Verb = "workflow"
)

// The verbs that pablo queues by itself.
const (
	StopRuns Verb = "stop-runs"
	Teardown Verb = "teardown"
	CleanUp  Verb = "clean-up"
	// RerunWaiting re-runs the checks that had to wait for their workflow run to end.
	RerunWaiting Verb = "rerun-waiting"
	// DropScratch removes the scratch worktrees and the refs that pablo has kept for a task.
	DropScratch Verb = "drop-scratch"
)

// Action is a verb with its argument, such as agent:ci-analyst.
type Action struct {
	Verb Verb   `json:"verb"`
	Arg  string `json:"arg,omitempty"`
}

// String is the action as the state table spells it.
func (a Action) String() string {
	if a.Arg == "" {
		return string(a.Verb)
	}
	return string(a.Verb) + ":" + a.Arg
}

// Consent is the user's answer about one effect.
type Consent string

// The answers. An effect that needs no consent has none.
const (
	ConsentAsked  Consent = "asked"
	ConsentGiven  Consent = "given"
	ConsentDenied Consent = "denied"
	// ConsentNever is the answer that the configuration gives.
	ConsentNever Consent = "never"
)

// Effect is an action that is still to be done.
type Effect struct {
	Action
	// Entry is the task's revision when the effect was queued. It tells this effect from a later one like it.
	Entry    int       `json:"entry"`
	Consent  Consent   `json:"consent,omitempty"`
	Attempts int       `json:"attempts,omitempty"`
	Error    string    `json:"error,omitempty"`
	FailedAt time.Time `json:"failed_at,omitzero"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
	// Begun is set once the effect may have changed the world, though a crash has left no record of it.
	Begun bool `json:"begun,omitempty"`
}

// Declined reports whether the effect is left for the user to do.
func (e Effect) Declined() bool { return e.Consent == ConsentDenied || e.Consent == ConsentNever }

// Is reports whether both are the same queued effect.
func (e Effect) Is(other Effect) bool { return e.Action == other.Action && e.Entry == other.Entry }
