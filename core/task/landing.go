package task

import (
	"fmt"
	"slices"
	"time"
)

// Scratch is a detached worktree of pablo's own, where whatever writes does so.
type Scratch struct {
	// Name tells a task's scratch worktrees apart. A new one replaces the one of its name.
	Name string `json:"name"`
	Path string `json:"path"`
	// At is a commit that is safe elsewhere. If the worktree holds anything more, that is saved before it goes.
	At SHA `json:"at"`
	// Port is the first of its own PortsPerTask ports.
	Port int `json:"port"`
	// Made is set once the checkout is whole.
	Made bool `json:"made,omitempty"`
	// SetUp is set once the project's setup has been started there, so that a teardown is owed.
	SetUp bool `json:"set_up,omitempty"`
}

// WorksIn reports whether dir is the task's worktree, or one of its scratch worktrees.
func (t Task) WorksIn(dir string) bool {
	return dir == t.Worktree || slices.ContainsFunc(t.Scratches, func(scratch Scratch) bool { return scratch.Path == dir })
}

// FolderFor is where a run's session is reopened: in its own folder, or once pablo has removed that, in the worktree.
func (t Task) FolderFor(run Run) string {
	if len(run.Phases) == 0 && run.Name != Resolver || t.WorksIn(run.Dir) {
		return run.Dir
	}
	return t.Worktree
}

// LandingKind is how a landing changes a branch.
type LandingKind string

// Only LandForward is sure to take no commit off the branch.
const (
	LandForward LandingKind = "forward"
	// LandCatchUp brings the local branch to where the remote's is.
	LandCatchUp LandingKind = "catch-up"
	LandRebase  LandingKind = "rebase"
	LandUndo    LandingKind = "undo"
)

// Landing is a move of the task's branch. It is recorded before its first step, so that whichever
// process comes next can finish it.
type Landing struct {
	// Confined is set for work from the sandbox, none of which may run outside as it lands.
	Confined bool        `json:"confined,omitempty"`
	Kind     LandingKind `json:"kind"`
	Cause    Cause       `json:"cause"`
	// Did is what the history will say, in the past tense.
	Did  string `json:"did"`
	From SHA    `json:"from"`
	To   SHA    `json:"to"`
	// Lease is the remote branch's tip when the work began. With none, nothing is pushed.
	Lease SHA `json:"lease,omitempty"`
	// ForkPoint is what the branch rests on afterwards, where that changes.
	ForkPoint ForkPoint `json:"footing,omitzero"`
	// Since, if set, is when the work began. An untracked file that is older does not stand in its way.
	Since time.Time `json:"since,omitzero"`

	Pushed   bool      `json:"pushed,omitempty"`
	Attempts int       `json:"attempts,omitempty"`
	Error    string    `json:"error,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
}

// Aside is an agent's work that could not land, and waits on a branch of its own.
type Aside struct {
	Branch Branch `json:"branch"`
	// Run is zero if the run was no longer there.
	Run RunID  `json:"run,omitempty"`
	Why string `json:"why"`
}

func (a Aside) String() string {
	return fmt.Sprintf("waits on branch %s, since %s; `git merge %[1]s` takes it in", a.Branch, a.Why)
}

// Topic names something that pablo may ask about, apart from a state's effects.
type Topic string

// The topics.
const (
	TopicSync Topic = "sync"
	TopicPush Topic = "push"
)

// Question is a request for consent, or its answer. A task has at most one on each topic.
type Question struct {
	Topic Topic `json:"topic"`
	// Evidence is what the answer holds for.
	Evidence Evidence `json:"evidence"`
	// What completes the sentence "may pablo …?".
	What    string  `json:"what"`
	Consent Consent `json:"consent,omitempty"`
	// By is set where an agent asks, and Words are then its own.
	By    Agent  `json:"by,omitempty"`
	Words string `json:"words,omitempty"`
	// Attempts counts the tries since it was allowed.
	Attempts int       `json:"attempts,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
}
