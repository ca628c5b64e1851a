package task

import "time"

// The agents that workflows run.
const (
	Scout      Agent = "scout"
	Planner    Agent = "planner"
	Tester     Agent = "tester"
	Builder    Agent = "builder"
	Reviewer   Agent = "reviewer"
	Documenter Agent = "documenter"
	Fixer      Agent = "fixer"
)

// Roster names a set of agents' settings. The default one has no name.
type Roster string

// PhaseKind says who does a phase's work.
type PhaseKind string

// An agent proposes, and code decides.
const (
	AgentPhase PhaseKind = "agent"
	CodePhase  PhaseKind = "code"
)

// PhaseVerdict is how a phase ended.
type PhaseVerdict string

// A phase that is under way has no verdict. Nor has one that was cut off, in a run that is no longer running.
const (
	PhasePassed PhaseVerdict = "passed"
	PhaseFailed PhaseVerdict = "failed"
	// PhaseHeld waits for a person or for CI, and goes on afterwards.
	PhaseHeld PhaseVerdict = "held"
)

// Phase is one step of a workflow's run.
type Phase struct {
	// Name is unique within a run and roster, such as "scout" or "build 2".
	Name string    `json:"name"`
	Kind PhaseKind `json:"kind"`
	// Title says what the phase is for, where its name does not: a plan's step.
	Title string `json:"title,omitempty"`
	// Roster is set where one run tries several.
	Roster  Roster  `json:"roster,omitempty"`
	Agent   Agent   `json:"agent,omitempty"`
	Harness Harness `json:"harness,omitempty"`
	Model   string  `json:"model,omitempty"`
	Session Session `json:"session,omitempty"`
	// Named and Frozen are the paths that its agent could change despite `protect`, and could not at all. A follow-up keeps them.
	Named  []string `json:"named,omitempty"`
	Frozen []string `json:"frozen,omitempty"`

	Started  time.Time    `json:"started"`
	Ended    time.Time    `json:"ended,omitzero"`
	Attempts []Attempt    `json:"attempts,omitempty"`
	Verdict  PhaseVerdict `json:"verdict,omitempty"`
	// Summary is what a phase that passed came to, and otherwise the reason that it did not.
	Summary string `json:"summary,omitempty"`
	// Usage is the sum of its attempts'.
	Usage Usage `json:"usage,omitzero"`

	// Result is all that crosses to later phases: as JSON, and for an agent its envelope.
	Result string `json:"result,omitempty"`
	// Commit and Tree are the scratch worktree's head and files when the phase had ended.
	Commit SHA    `json:"commit,omitempty"`
	Tree   string `json:"tree,omitempty"`
}

// Attempt is one turn of an agent with the checks after it, or one run of the gates by a code phase.
type Attempt struct {
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// Summary is what the agent said that it did.
	Summary string       `json:"summary,omitempty"`
	Gates   []GateResult `json:"gates,omitempty"`
	// Problem is why the attempt was not accepted.
	Problem string `json:"problem,omitempty"`
	// Signature is the same for attempts that failed alike.
	Signature  Signature `json:"signature,omitempty"`
	RolledBack bool      `json:"rolled_back,omitempty"`
	Usage      Usage     `json:"usage,omitzero"`
}

// GateResult is one run of one of the project's gates.
type GateResult struct {
	Command string        `json:"command"`
	Passed  bool          `json:"passed"`
	Took    time.Duration `json:"took"`
	// Output is the telling part of what a failing gate printed, masked.
	Output string `json:"output,omitempty"`
	// Hidden names a path that it complained of and that the sandbox keeps from it, with the cure.
	Hidden string `json:"hidden,omitempty"`
}

// HoldKind is what a held run waits for.
type HoldKind string

// `approve` and `deny` answer all but the waits for CI and for a session, which the poller ends.
const (
	HoldBlocked HoldKind = "blocked"
	HoldAfter   HoldKind = "hold_after"
	HoldConsent HoldKind = "consent"
	HoldCI      HoldKind = "ci"
	// HoldSession keeps work from landing under a session that a person has open.
	HoldSession HoldKind = "session"
	// HoldEnded is what a run goes on from that had failed or was stopped. No run is held by it.
	HoldEnded HoldKind = "ended"
)

// Hold is why a run is held.
type Hold struct {
	Kind HoldKind `json:"kind"`
	// Phase is the name of the phase that it is held at.
	Phase string `json:"phase"`
	Why   string `json:"why"`
	// Commit is the one whose checks are awaited.
	Commit SHA `json:"commit,omitempty"`
	// Agent is the one that is blocked, and Question what it needs to know.
	Agent    Agent  `json:"agent,omitempty"`
	Question string `json:"question,omitempty"`
}

// ForPerson reports whether only the user can end the hold.
func (h Hold) ForPerson() bool { return h.Kind != "" && h.Kind != HoldCI && h.Kind != HoldSession }

// Signature identifies a failure, whatever its times, line numbers and folders.
type Signature string

// Lesson is how a failure was once solved. There is one for each signature, across all projects.
type Lesson struct {
	Signature Signature `json:"signature"`
	// Failure is the line that tells most about it, and Fix what the agent said that it did.
	Failure string    `json:"failure"`
	Fix     string    `json:"fix"`
	Files   []string  `json:"files,omitempty"`
	Project Project   `json:"project"`
	Run     RunID     `json:"run"`
	At      time.Time `json:"at"`
}
