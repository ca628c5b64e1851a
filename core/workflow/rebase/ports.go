// Package rebase keeps branches up with their base: it compares them, replays their own commits in a
// scratch worktree, has the resolver settle conflicts, checks the result, and lands it or undoes that.
package rebase

import (
	"context"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow"
)

// Settings say how one project's branches keep up with their base.
type Settings struct {
	// Every is the time between syncs. Zero leaves syncing to the user.
	Every         time.Duration
	AutoApply     bool
	OnlyConflicts bool
}

// Host is what a sync needs of pablo, besides what a landing does.
type Host interface {
	workflow.Host
	// ChangeEach records a step for each task, all in one transaction.
	ChangeEach(ids []task.ID, edit func(*lifecycle.Step)) error
	// Parent finds the task that child builds on by way of a branch.
	Parent(child task.Task, branch task.Branch) (parent task.Task, found bool)
	// Merged asks the forge for the pull request by which a branch was last merged.
	Merged(ctx context.Context, repo task.Repo, branch task.Branch) (pull task.PullRequest, found bool, err error)
	// FollowBase gives a task whose base is gone the default branch, if that has taken its place. Otherwise it returns the task as it is.
	FollowBase(ctx context.Context, t task.Task) (task.Task, error)
	// Busy names an agent that is running or queued for the task, if one is.
	Busy(id task.ID) (task.Agent, error)
	// CheckResolver returns an *Obstacle if the resolver cannot be run.
	CheckResolver(t task.Task) error
	// QueueResolver records the resolution together with the run that is to make it.
	QueueResolver(ctx context.Context, id task.ID, resolution task.Resolution, cause task.Cause, instruction string) (task.RunID, error)
}

// Git is what a sync needs of a repository, besides what a landing does.
type Git interface {
	workflow.Git
	// HasCommit reports whether the commit is in the repository.
	HasCommit(ctx context.Context, clone string, commit task.SHA) (bool, error)
	// FetchPull brings a pull request's head, which outlives its branch.
	FetchPull(ctx context.Context, clone string, remote task.Remote, pull task.PullRequest) (task.SHA, error)
	// Track brings the user's tracking ref of a branch up to its mirror.
	Track(ctx context.Context, clone string, remote task.Remote, branch task.Branch) error
	// Dropped lists the commits that a base once had, and that tip has not.
	Dropped(ctx context.Context, clone string, tip task.SHA, past BaseHistory) ([]task.SHA, error)
	// Diverge compares a tip with a base.
	Diverge(ctx context.Context, clone string, base, tip task.SHA) (Divergence, error)
	// Merge works out the tree that the rebase should come to. It touches no worktree.
	Merge(ctx context.Context, clone string, plan task.Rebase) (Merge, error)
	// Series lists the commits under tip and under none of outside, oldest first.
	Series(ctx context.Context, dir string, tip task.SHA, outside ...task.SHA) ([]Commit, error)
	// EditedMerge finds a merge commit among those that holds changes of its own, which a rebase would lose.
	EditedMerge(ctx context.Context, dir string, tip task.SHA, outside ...task.SHA) (task.SHA, error)

	// Rebase replays the plan's commits, unsigned, in a scratch worktree that is at its tip. A conflict is no error.
	// It returns an *Obstacle if the user's pre-rebase hook refuses.
	Rebase(ctx context.Context, dir string, branch task.Branch, plan task.Rebase) (Progress, error)
	// Progress says how far the rebase in a scratch worktree has come.
	Progress(ctx context.Context, dir string) (Progress, error)
	// CheckSigning returns an *Obstacle if the user's commits are signed and pablo cannot sign.
	CheckSigning(ctx context.Context, dir string) error
	// Sign makes the commits beyond onto anew, signed, if the user's commits are. It returns the head.
	Sign(ctx context.Context, dir string, onto task.SHA) (task.SHA, error)

	// Markers lists the lines like conflict markers that those commits add.
	Markers(ctx context.Context, dir string, tip task.SHA, outside ...task.SHA) ([]Marker, error)
	// LogWithPatches is the newest of those commits that touch the paths, each with its message and patch.
	LogWithPatches(ctx context.Context, dir string, paths []string, tip task.SHA, outside ...task.SHA) (string, error)
	// RangeDiff shows how the plan's commits differ from what they have become.
	RangeDiff(ctx context.Context, dir string, plan task.Rebase, result task.SHA) (string, error)
}

// BaseHistory says where to look for the commits that a base once had.
type BaseHistory struct {
	Remote task.Remote
	// Branch is the remote's, whose reflogs count.
	Branch task.Branch
	// Mine also counts what the user has pushed there. Otherwise that may be the task's own work, pushed by mistake.
	Mine bool
	// Local is a local branch whose reflog counts.
	Local task.Branch
	// Head counts if the repository has it.
	Head task.SHA
}

// Divergence is how a tip and a base differ.
type Divergence struct {
	// Ahead are the commits that only the tip has, children first.
	Ahead  []task.SHA
	Behind int
	// Authors has those of Ahead, merges aside.
	Authors map[task.SHA]workflow.Authored
	// Common is the newest commit that both have. It is empty if they have none.
	Common task.SHA
}

// Merge is a merge that was only worked out.
type Merge struct {
	Tree  workflow.Tree
	Files []string
	// Conflict is a digest of all sides of the conflicting files.
	Conflict task.Evidence
}

// Commit is what stays the same of a commit when it is replayed.
type Commit struct {
	SHA             task.SHA
	Author, Subject string
	Merge           bool
}

// Progress is the state of a scratch worktree.
type Progress struct {
	Head task.SHA
	// Rebasing is set until the rebase has finished, and Stopped is the commit that it has stopped at.
	Rebasing bool
	Stopped  task.SHA
	// Conflicts are the paths that are unmerged, and Edited the other tracked files that differ from Head.
	Conflicts, Edited []string
}

// Marker is a line that looks like a conflict marker.
type Marker struct{ Path, Line string }
