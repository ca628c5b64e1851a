package agent

import (
	"context"
	"errors"

	"pablo/core/sandbox"
	"pablo/core/task"
)

// Harness runs a prompt in a folder and says when it is done.
type Harness interface {
	// Installed returns an error with the cure if the profile's program cannot be found. It starts no process.
	Installed(profile Profile) error
	// Streams reports whether the harness tells of its steps as it goes. If not, only the timeout can apply.
	Streams() bool
	// Run calls emit, from one goroutine at a time, for each event, and returns once the agent's whole
	// process tree has ended. Cancelling ctx ends it. A nil error means that the agent gave an answer.
	Run(ctx context.Context, request Request, emit func(Event)) error
	// Reopen is the command, run in dir, with which a person goes on with a session, or starts one if it is empty.
	Reopen(profile Profile, dir string, session task.Session) []string
}

// ErrQuotaSpent is wrapped by Run's error when the provider will refuse other runs too.
var ErrQuotaSpent = errors.New("the model's quota is spent")

// Request is one turn of an agent.
type Request struct {
	Name    task.Agent
	Profile Profile
	// Title names the session in the harness's own lists.
	Title  string
	Prompt Prompt
	// Dir is the folder that the agent works in.
	Dir string
	// GuideDir, if set, is where AGENTS.md is read, in place of Dir.
	GuideDir string
	// EvidenceDir is outside Dir, and the agent may read it.
	EvidenceDir string
	// Session continues a conversation. It is empty for a new one.
	Session task.Session
	// Env holds NAME=value pairs to add to the agent's environment.
	Env []string
	// Tag marks the run's processes.
	Tag string
	// Sandbox confines the agent. The harness adds its folders and its own needs.
	Sandbox sandbox.Policy
}

// Prompt keeps pablo's words apart from what outsiders wrote.
type Prompt struct {
	Instructions string
	// Material is the task and its quoted evidence.
	Material string
}

// String is the whole prompt, for a harness that takes one text.
func (p Prompt) String() string { return p.Instructions + "\n\n" + p.Material }

// Event is something that happened in a run.
type Event interface{ event() }

// SessionStarted names the conversation.
type SessionStarted struct{ Session task.Session }

// Said is text from the agent. The last message is its report.
type Said struct {
	Text string
	// Continues is set when the text is to be appended, as it is, to the previous message.
	Continues bool
}

// ToolUsed is one finished tool call.
type ToolUsed struct {
	Tool string
	// Input is the call's arguments in a stable form, so that a repeated call compares equal.
	Input string
	// Failed is set for a call that was refused or went wrong.
	Failed bool
	// Wrote is set for a call that succeeded and can have changed files.
	Wrote bool
}

// StepBegan says that the model has begun to answer. The next Consumed ends the step.
type StepBegan struct{}

// Consumed is usage to add to the run's.
type Consumed struct {
	Usage task.Usage
	// Final is set when the agent has given its answer and will ask the model for nothing more.
	Final bool
}

// Paid is a cost that is told apart from its step.
type Paid struct{ Cost task.USD }

// Logged is a line for the run's log only, such as the harness's stderr.
type Logged struct{ Line string }

func (SessionStarted) event() {}
func (Said) event()           {}
func (ToolUsed) event()       {}
func (StepBegan) event()      {}
func (Paid) event()           {}
func (Consumed) event()       {}
func (Logged) event()         {}
