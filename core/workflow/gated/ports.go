package gated

import (
	"context"
	"time"

	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/brief"
	"pablo/core/workflow/failure"
	"pablo/core/workflow/scope"
)

// Host is what a workflow has from its run, besides what every job has.
type Host interface {
	Now() time.Time
	// Record replaces the run's phases in the store.
	Record(phases []task.Phase) error
	// Trace appends to the run's file of events. No run depends on it.
	Trace(event Event)
	// Exists reports whether a folder is on the disk.
	Exists(dir string) bool
	// Advance takes a new scratch worktree on to a commit that may hold an agent's work.
	Advance(ctx context.Context, scratch task.Scratch, to task.SHA) error
	// TearDown stops what the setup started in a scratch worktree, and leaves the files.
	TearDown(ctx context.Context, scratch task.Scratch) error

	// Base is the commit that the task's branch is compared with.
	Base(ctx context.Context) (task.SHA, error)
	// Diff is what has changed from that base up to head.
	Diff(ctx context.Context, head task.SHA) (agent.Attachment, error)
	// FailedChecks gives the checks that fail on the pull request now, with the telling part of their logs.
	FailedChecks(ctx context.Context, t task.Task) []failure.Failure
	// Runs lists the task's runs, oldest first.
	Runs() ([]task.Run, error)
	// Threads lists what is written on the pull request, with the drafts.
	Threads(ctx context.Context) ([]task.ThreadView, error)
	// KeepDrafts stores drafts for the user to send. It passes over a thread that is gone, or has a draft of the user's own.
	KeepDrafts(ctx context.Context, drafts []task.DraftComment) (kept int, _ error)

	// Lessons lists those of all projects, oldest first.
	Lessons() ([]task.Lesson, error)
	// Learn keeps lessons, in place of any under their signatures.
	Learn(lessons []task.Lesson) error
}

// Trees reads what is stored in a repository.
type Trees interface {
	// TreeChanges lists how two trees differ, with renames found.
	TreeChanges(ctx context.Context, dir string, from, to workflow.Tree) ([]scope.Change, error)
	// Touched lists the files that are new or changed in head since its merge base with base.
	Touched(ctx context.Context, dir string, base, head task.SHA) ([]string, error)
	// TreeFiles gives the paths of all the files in a tree, sorted.
	TreeFiles(ctx context.Context, dir string, tree workflow.Tree) ([]string, error)
	// ReadBlob gives at most limit bytes of a file in a tree.
	ReadBlob(ctx context.Context, dir string, tree workflow.Tree, path string, limit int) (string, error)
	// RecentCommits lists the newest commits up to tip, merges aside.
	RecentCommits(ctx context.Context, dir string, tip task.SHA, limit int) ([]brief.Commit, error)
}

// EventKind says what happened.
type EventKind string

// The events of a run's trace.
const (
	PhaseBegan   EventKind = "phase_began"
	PhaseEnded   EventKind = "phase_ended"
	AttemptBegan EventKind = "attempt_began"
	AttemptEnded EventKind = "attempt_ended"
	GateRan      EventKind = "gate_ran"
	// AgentActed is something that an agent said, or a tool that it used.
	AgentActed EventKind = "agent_acted"
)

// Event is one line of a run's trace.
type Event struct {
	At      time.Time         `json:"at"`
	Kind    EventKind         `json:"event"`
	Phase   string            `json:"phase,omitempty"`
	Roster  task.Roster       `json:"roster,omitempty"`
	Attempt int               `json:"attempt,omitempty"`
	Verdict task.PhaseVerdict `json:"verdict,omitempty"`
	Text    string            `json:"text,omitempty"`
	Gate    *task.GateResult  `json:"gate,omitempty"`
	Usage   task.Usage        `json:"usage,omitzero"`
}
