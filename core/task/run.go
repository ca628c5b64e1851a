package task

import (
	"time"
)

// RunID numbers runs from 1, across all tasks.
type RunID int

// Agent names what a run runs.
type Agent string

// The built-in agents, and the project's setup command, which is run and logged like one.
const (
	TaskAnalyst  Agent = "task-analyst"
	CIAnalyst    Agent = "ci-analyst"
	PRFeedback   Agent = "pr-feedback"
	TaskFeedback Agent = "task-feedback"
	ReviewGuide  Agent = "review-guide"
	CommitWriter Agent = "commit-writer"
	Resolver     Agent = "rebase-conflict-resolver"
	Setup        Agent = "setup"
)

// Analysts lists the built-in read-only agents.
func Analysts() []Agent {
	return []Agent{TaskAnalyst, CIAnalyst, PRFeedback, TaskFeedback, ReviewGuide}
}

// Harness names a program that runs agents.
type Harness string

// Session is a harness's id of one conversation.
type Session string

// RunStatus is how far a run has come.
type RunStatus string

// The statuses of a run.
const (
	RunQueued      RunStatus = "queued"
	RunRunning     RunStatus = "running"
	RunHeld        RunStatus = "held"
	RunDone        RunStatus = "done"
	RunFailed      RunStatus = "failed"
	RunStopped     RunStatus = "stopped"
	RunInterrupted RunStatus = "interrupted"
)

// Active reports whether the run has yet to end. A held run has, though no process owns it.
func (s RunStatus) Active() bool { return s == RunQueued || s == RunRunning || s == RunHeld }

// USD is an amount of US dollars.
type USD float64

// Usage is what a run has consumed.
type Usage struct {
	Steps  int `json:"steps,omitempty"`
	Tokens int `json:"tokens,omitempty"`
	Cost   USD `json:"cost,omitempty"`
}

// Plus is the sum of both.
func (u Usage) Plus(more Usage) Usage {
	return Usage{Steps: u.Steps + more.Steps, Tokens: u.Tokens + more.Tokens, Cost: u.Cost + more.Cost}
}

// RunSummary is the part of a run that the board shows.
type RunSummary struct {
	ID     RunID     `json:"id"`
	Name   Agent     `json:"name"`
	Status RunStatus `json:"status"`
	// Head is the pull request's head when the run was asked for. A report on another commit is outdated.
	Head SHA `json:"head,omitempty"`
	// Error is one line on why the run did not end well.
	Error string `json:"error,omitempty"`
	// Hold is set while the run is held.
	Hold Hold `json:"hold,omitzero"`
}

// Run is one execution of an agent, a workflow or the setup command.
type Run struct {
	RunSummary
	Task  ID    `json:"task"`
	Cause Cause `json:"cause"`

	Queued  time.Time `json:"queued"`
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	// Supervisor is the id of the process that owns a running run.
	Supervisor int `json:"supervisor,omitempty"`
	// Stopping tells the supervisor that the signal it gets is a request, not the machine shutting down.
	Stopping bool `json:"stopping,omitempty"`
	// Tag is in the environment of every process that the run starts, so that all can be found.
	Tag string `json:"tag,omitempty"`
	// Fallback says why the run is headless, where another launcher was asked for.
	Fallback string `json:"fallback,omitempty"`

	Harness Harness `json:"harness,omitempty"`
	Model   string  `json:"model,omitempty"`
	Dir     string  `json:"dir,omitempty"`
	Session Session `json:"session,omitempty"`
	Usage   Usage   `json:"usage,omitzero"`
	// Report is the agent's answer, or so much of it as there is, as Markdown.
	Report string `json:"report,omitempty"`
	// Withheld are paths in the worktree that the user keeps from its agent.
	Withheld []string `json:"withheld,omitempty"`
	// Flow is set for a workflow.
	Flow *Flow `json:"flow,omitempty"`
	// Phases are those that a workflow has begun, in order.
	Phases []Phase `json:"phases,omitempty"`

	// Doing is the tool that its agent is using, or used last, while a turn lasts.
	Doing    string    `json:"doing,omitempty"`
	Messages []Message `json:"messages,omitempty"`
	Follows  FollowUp  `json:"follows,omitzero"`
	// BudgetFrom is what it had cost when the user last took it up after it had ended. Its budget counts from there.
	BudgetFrom USD `json:"budget_from,omitempty"`
	// Unpriced are its tokens since then that have no known cost.
	Unpriced int `json:"unpriced,omitempty"`
}
