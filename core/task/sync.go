package task

import (
	"cmp"
	"time"
)

// ForkPoint is what a branch was last seen to rest on. Once its base has been rewritten or
// squash-merged, this is what tells the branch's own commits from the base's old ones.
type ForkPoint struct {
	Base   Branch `json:"base"`
	Commit SHA    `json:"commit,omitempty"`
	// Parent is the task whose branch Base is, in a stack.
	Parent ID `json:"parent,omitempty"`
}

// Standing is how a branch compares with its base.
type Standing string

// The standings. A branch that could not be compared has none.
const (
	UpToDate   Standing = "up to date"
	Behind     Standing = "behind"
	InConflict Standing = "conflicting"
)

// SyncAction is what a sync did about a branch.
type SyncAction string

// The actions. A dry run takes none.
const (
	SyncRebased   SyncAction = "rebased"
	SyncForwarded SyncAction = "fast-forwarded"
	SyncResolving SyncAction = "resolving"
	SyncUndone    SyncAction = "undone"
	SyncAsked     SyncAction = "asked"
	SyncSkipped   SyncAction = "skipped"
	SyncFailed    SyncAction = "failed"
)

// SyncReport is what one sync found for one task, and did.
type SyncReport struct {
	At       time.Time `json:"at"`
	Standing Standing  `json:"standing,omitempty"`
	Base     Branch    `json:"base"`
	// Tip is the commit that was compared, and Local the local branch's, if there is one.
	Tip   SHA `json:"tip,omitempty"`
	Local SHA `json:"local,omitempty"`
	// Behind counts the base's commits that the branch lacks.
	Behind int `json:"behind,omitempty"`
	// Files are those that conflict.
	Files  []string   `json:"files,omitempty"`
	Action SyncAction `json:"action,omitempty"`
	Pushed bool       `json:"pushed,omitempty"`
	// Why explains a skip, a failure or a wait.
	Why string `json:"why,omitempty"`
	// Shared is set where the reason is that other people rely on the branch, or may.
	Shared bool `json:"shared,omitempty"`
	// Run is the resolver's.
	Run RunID `json:"run,omitempty"`
}

// Rebase is a plan to replay a branch's own commits.
type Rebase struct {
	Tip SHA `json:"tip"`
	// Lease is Tip for a branch that is on the remote, and empty for one that was never pushed.
	Lease SHA       `json:"lease,omitempty"`
	Onto  ForkPoint `json:"onto"`
	// Fork is the newest commit that is not the branch's own, where the base no longer has that.
	Fork SHA `json:"fork,omitempty"`
}

// Resolution is a conflict that the resolver was given.
type Resolution struct {
	Rebase
	// Conflict stays the same for as long as both sides of the conflicting files do.
	Conflict Evidence `json:"conflict"`
	Files    []string `json:"files,omitempty"`
	Run      RunID    `json:"run,omitempty"`
	// Unresolvable is set once the resolver has said that a person must decide.
	Unresolvable bool `json:"unresolvable,omitempty"`
	// LeftStopped is set if it left the rebase stopped, so that a finished one is a person's work.
	LeftStopped bool `json:"left_stopped,omitempty"`
}

// Rewrite is a rebase that has landed, with what it takes to undo it.
type Rewrite struct {
	From   SHA  `json:"from"`
	To     SHA  `json:"to"`
	Pushed bool `json:"pushed,omitempty"`
	// ForkPoint is what From rests on.
	ForkPoint ForkPoint `json:"footing,omitzero"`
	// Undone is set when this is itself an undo, which the schedule must not reverse.
	Undone bool `json:"undone,omitempty"`
}

// Refusal is a rebase that was made and could not land, as it never will while both ends stay.
type Refusal struct {
	Tip  SHA    `json:"tip"`
	Onto SHA    `json:"onto"`
	Why  string `json:"why"`
}

// Sync is what pablo remembers about keeping a branch up with its base.
type Sync struct {
	Report     *SyncReport `json:"report,omitempty"`
	Resolution *Resolution `json:"resolution,omitempty"`
	Last       *Rewrite    `json:"last,omitempty"`
	Refused    *Refusal    `json:"refused,omitempty"`
	// Due asks for another look before the schedule's next, since the report no longer holds.
	Due bool `json:"due,omitempty"`
}

// Conflicts reports whether the last sync found a conflict that still stands.
func (s Sync) Conflicts() bool { return s.Report != nil && s.Report.Standing == InConflict }

// RemoteBranch is the task's branch on the forge, where an open pull request may know it by another name.
func (t Task) RemoteBranch() Branch {
	if t.HasOpenPR() {
		return t.PR.Branch
	}
	return cmp.Or(t.Remotes.Branch, t.Branch)
}

// IsBaseOf reports whether branch, as child's base, is this task's.
func (t Task) IsBaseOf(child Task, branch Branch) bool {
	if child.PR != nil && child.PR.Base == branch && child.PR.Rules.Shared() {
		return false
	}
	if child.ForkPoint.Parent != 0 && child.ForkPoint.Base == branch {
		return t.ID == child.ForkPoint.Parent
	}
	return t.Open() && !t.IsReview() && !child.IsReview() && t.ID != child.ID && t.Project == child.Project && t.RemoteBranch() == branch && t.PushesToUpstreamOf(child)
}

// PushesToUpstreamOf reports whether another task can build on this one's branch, which it cannot in a fork.
// The two may know the repository by different names, if it was renamed between their starts.
func (t Task) PushesToUpstreamOf(other Task) bool {
	own := t.Remotes
	sameRemote := t.Clone == other.Clone && own.Upstream.Name == other.Remotes.Upstream.Name
	return own.Push.Repo.Is(other.Remotes.Upstream.Repo) || sameRemote && own.Push.Repo.Is(own.Upstream.Repo)
}
