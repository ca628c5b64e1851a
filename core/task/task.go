// Package task holds pablo's nouns. Their JSON tags are the stored format:
// add fields freely, but never rename or reuse one.
package task

import (
	"strconv"
	"time"
)

// ID numbers tasks from 1, across all projects.
type ID int

// Project is the name of a configured repository.
type Project string

// State names a row of the state table.
type State string

// The built-in states. A team's table may add more.
const (
	InProgress     State = "in-progress"
	Waiting        State = "waiting"
	Draft          State = "draft"
	CIRed          State = "ci-red"
	ReadyToReview  State = "ready-to-review"
	WaitingReview  State = "waiting-review"
	NeedsTesting   State = "needs-testing"
	RequestChanges State = "request-changes"
	TestingFailed  State = "testing-failed"
	Closed         State = "closed"
)

// Task is one piece of work: an optional issue, a branch, a worktree, and later a pull request.
type Task struct {
	ID      ID      `json:"id"`
	Project Project `json:"project"`
	Title   string  `json:"title"`
	// Request is the free text that a task with no issue was started with.
	Request string `json:"request,omitempty"`
	// Unconfirmed is a hash of the start command, kept until that has finished. Repeating an interrupted start finds its task by it.
	Unconfirmed string    `json:"unconfirmed_start,omitempty"`
	Created     time.Time `json:"created"`
	Workplace
	// PendingWorktree is set while the task's worktree is being made, and stays if that is cut off.
	PendingWorktree *PendingWorktree `json:"making,omitempty"`

	State State     `json:"state"`
	Since time.Time `json:"since"`
	// Cause is why the task entered State.
	Cause Cause `json:"cause"`
	// Effects are the entry effects of State that have not succeeded yet.
	Effects []Effect `json:"effects,omitempty"`
	// Revision grows with each change that outdates a fetch in progress. The answer to such a fetch is dropped.
	Revision int      `json:"revision"`
	Parked   *Parking `json:"parked,omitempty"`
	Ending   *Ending  `json:"ending,omitempty"`

	// Issue and PR are the facts as last observed.
	Issue *Issue       `json:"issue,omitempty"`
	PR    *PullRequest `json:"pr,omitempty"`

	CI     CIWatch  `json:"ci,omitzero"`
	Round  Round    `json:"round,omitzero"`
	QA     QAWindow `json:"qa,omitzero"`
	Tested Tested   `json:"tested,omitzero"`
	// Owned is set once the user has started the task or taken its pull request over, whoever opened that.
	Owned bool `json:"owned,omitempty"`
	// Reviewing is set for a task in which the user is the reviewer.
	Reviewing Reviewing `json:"reviewing,omitzero"`
	// Held keeps pablo from marking the pull request ready.
	Held bool `json:"held,omitempty"`
	// Unplaced is set when a person has marked the pull request ready and the state has yet to follow.
	Unplaced bool `json:"unplaced,omitempty"`
	// Spent is the evidence that has already moved the task. No evidence moves it twice.
	Spent []Evidence `json:"spent,omitempty"`
	// Inherited is the evidence from before the task was adopted or placed. It can move the task, but launches no agent.
	Inherited []Evidence `json:"inherited,omitempty"`
	// Launched is the evidence that each agent has already been started for.
	Launched map[Agent][]Evidence `json:"launched,omitempty"`

	Unsent    Outbox     `json:"unsent,omitzero"`
	Local     Local      `json:"local,omitzero"`
	ForkPoint ForkPoint  `json:"footing,omitzero"`
	Sync      Sync       `json:"sync,omitzero"`
	Scratches []Scratch  `json:"scratches,omitempty"`
	Landing   *Landing   `json:"landing,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	// Asides last until the task's branch has their commits, or their own is deleted.
	Asides []Aside `json:"asides,omitempty"`
	// Merging is the merge that the forge has been asked for, until the pull request shows what came of it.
	Merging *Merge `json:"merging,omitempty"`

	// LastRun is the newest agent run, kept here so that the board reads one record a task.
	LastRun *RunSummary `json:"last_run,omitempty"`
	// EarlierRuns began before LastRun, and have yet to end.
	EarlierRuns []RunSummary `json:"earlier_runs,omitempty"`
	FailedRuns  []RunSummary `json:"failed_runs,omitempty"`
	Attention   Attention    `json:"attention,omitzero"`
}

// Open reports whether the task has not been closed.
func (t Task) Open() bool { return t.State != Closed }

// HasOpenPR reports whether there is a pull request to act on.
func (t Task) HasOpenPR() bool { return t.PR != nil && t.PR.State == PullOpen }

// OnlyWatched reports whether the pull request is somebody else's, so that pablo leaves it and its branch alone.
func (t Task) OnlyWatched() bool { return t.PR != nil && t.PR.Theirs && !t.Owned }

// ActiveRuns lists the agents' runs that have yet to end.
func (t Task) ActiveRuns() []RunSummary {
	if t.LastRun == nil || !t.LastRun.Status.Active() {
		return t.EarlierRuns
	}
	return append([]RunSummary{*t.LastRun}, t.EarlierRuns...)
}

// Label is the issue's key, or else the id. It is for where the project is known; the screen uses Name.
func (t Task) Label() string {
	if t.Issue != nil {
		return string(t.Issue.Ref.Key)
	}
	return strconv.Itoa(int(t.ID))
}

// Parking is what resuming restores.
type Parking struct {
	From  State `json:"from"`
	Cause Cause `json:"cause"`
	// Effects had not run when the task was parked, so running them on resume repeats nothing.
	Effects []Effect `json:"effects,omitempty"`
}

// CIWatch is what pablo remembers about the head commit's checks.
type CIWatch struct {
	Verdict   Verdict   `json:"verdict,omitempty"`
	Head      SHA       `json:"head,omitempty"`
	FirstSeen time.Time `json:"first_seen,omitzero"`
	// PendingSince is when the verdict last became pending.
	PendingSince time.Time `json:"pending_since,omitzero"`
	// Superseded are heads from before the last handover, which a lagging forge may still report.
	Superseded []SHA `json:"superseded,omitempty"`
	// WentBack is when one of them was pushed again, as by an undo. For a while, a reply that shows it may be from before the others.
	WentBack time.Time `json:"went_back,omitzero"`
	// Reruns are the ids of the checks to run again once their workflow run has ended.
	Reruns []int64 `json:"reruns,omitempty"`
	// Failures are what is known about the checks that fail now.
	Failures []Failure `json:"failures,omitempty"`
}

// Local is what only this machine knows to stand between a pull request and its merge, as of the last poll.
type Local struct {
	// Unpushed counts the commits under the local branch's Tip that the pull request's Head lacks.
	Unpushed int `json:"unpushed,omitempty"`
	Tip      SHA `json:"tip,omitempty"`
	Head     SHA `json:"head,omitempty"`
	// Uncounted is set when an agent's commits have landed since they were counted.
	Uncounted bool `json:"uncounted,omitempty"`
	// Parent is the task whose branch is the pull request's base.
	Parent Parent `json:"parent,omitzero"`
}

// Parent is the task under another in a stack.
type Parent struct {
	ID     ID     `json:"id"`
	Branch Branch `json:"branch"`
	Merged bool   `json:"merged,omitempty"`
}

// Round is the current round of review.
type Round struct {
	// After is the time, on the forge's clock, of the last review from before the handover.
	After time.Time `json:"after,omitzero"`
	// Began is set for a round that left no ready-for-review event on the forge.
	Began time.Time `json:"began,omitzero"`
	// Kept are approvals that were carried into this round.
	Kept []ReviewID `json:"kept,omitempty"`
	// Reviewers are the last round's, to be asked again.
	Reviewers []Login `json:"reviewers,omitempty"`
}

// Tested is the pull request's head when the latest round of QA began, and when it ended. Either may not be known.
type Tested struct {
	From SHA `json:"from,omitempty"`
	To   SHA `json:"to,omitempty"`
}

// QAWindow says which QA signals are news.
type QAWindow struct {
	// Baseline is when this round of QA began.
	Baseline time.Time `json:"baseline,omitzero"`
	// Adopted is when pablo began to watch. A signal between the two flags the task but does not move it.
	Adopted time.Time `json:"adopted,omitzero"`
	// Guessed is set when the round began with the forge or the tracker out of reach, so that Adopted is on the local clock.
	Guessed bool `json:"guessed,omitempty"`
}
