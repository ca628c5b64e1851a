package engine

import (
	"context"
	"io"

	"pablo/core/task"
	"pablo/core/workflow/gated"
	"pablo/core/workflow/rebase"
)

// Git is the user's repositories. A clone is the main checkout, or the folder of a bare repository.
// Nothing here stashes or resets, and only a landing's Move writes files in a folder of the user's.
type Git interface {
	rebase.Git
	gated.Trees
	ScratchGit

	// Locate says which repository a folder is in, or returns ErrNotARepository.
	Locate(ctx context.Context, dir string) (Location, error)
	// Remotes works out where pull requests go and where branches are pushed. want, if set, names the upstream.
	Remotes(ctx context.Context, clone string, want task.Repo) (task.Remotes, error)
	// RemoteBranches asks the remote itself.
	RemoteBranches(ctx context.Context, clone string, remote task.Remote) (RemoteBranches, error)
	// Fetch brings a branch's tip from the remote and updates its tracking ref, or returns ErrNotFound.
	Fetch(ctx context.Context, clone string, remote task.Remote, branch task.Branch) (task.SHA, error)
	// Push sets the remote's branch to a commit.
	Push(ctx context.Context, push Push) error

	// Renamed finds the local branch whose reflog says that it once had the old name, or returns ErrNotFound.
	Renamed(ctx context.Context, clone string, old task.Branch) (task.Branch, error)
	// Tracking is the remote's branch as last fetched, or ErrNotFound.
	Tracking(ctx context.Context, clone string, remote task.Remote, branch task.Branch) (task.SHA, error)
	// CheckBranchName returns an error if git would not take the name.
	CheckBranchName(ctx context.Context, branch task.Branch) error
	// DeleteBranch deletes a branch and its configuration, but only if it is still at tip and checked out nowhere.
	DeleteBranch(ctx context.Context, clone string, branch task.Branch, tip task.SHA) error
	// Commits lists those reachable from tip and from none of outside, newest first.
	Commits(ctx context.Context, clone string, tip task.SHA, outside ...task.SHA) ([]Commit, error)
	// EverHeld reports whether the branch contains the commit or, by its reflog, once did.
	EverHeld(ctx context.Context, clone string, branch task.Branch, commit task.SHA) (bool, error)
	// Diff writes what changed since the merge base with base: up to head, or if head is empty,
	// up to dir's working files, untracked ones included.
	Diff(ctx context.Context, dir string, base, head task.SHA, to io.Writer) error

	// Worktrees lists all that are registered, the main checkout included.
	Worktrees(ctx context.Context, clone string) ([]Worktree, error)
	// AddWorktree makes one with its submodules. If it fails, it leaves no folder, registration or new branch.
	AddWorktree(ctx context.Context, worktree NewWorktree) error
	// TakeBackWorktree ends an AddWorktree whose caller has died, at whatever point, and removes what it has made.
	// A worktree or branch that someone has worked on since is kept; if it is only half made, that is an error.
	TakeBackWorktree(ctx context.Context, worktree NewWorktree) (kept bool, err error)
	// RemoveWorktree removes the folder and its registration, or just the registration if the folder is gone.
	// It refuses if Status would show changes, unless discard is set.
	RemoveWorktree(ctx context.Context, clone, path string, discard bool) error
	// Status looks at a worktree without taking git's locks, whatever the user's configuration hides.
	Status(ctx context.Context, worktree string) (Status, error)
	// CommitAll commits every change, untracked files included, and runs the hooks.
	CommitAll(ctx context.Context, worktree, message string) error
	// Rescue saves under a new ref, as one commit, the worktree's files, with its HEAD, its index and
	// the commits in also as ancestors. It changes nothing else. With no worktree, it saves just those commits.
	// It fails if there is work that a ref cannot hold, as in a submodule or a nested repository.
	Rescue(ctx context.Context, clone, worktree, ref string, also ...task.SHA) error
}

// ScratchGit makes and removes what is pablo's own in a repository.
type ScratchGit interface {
	// AddScratch checks a commit out, detached, with no hooks and no submodules.
	AddScratch(ctx context.Context, clone, path string, at task.SHA) error
	// UpdateSubmodules checks a scratch worktree's submodules out as its HEAD has them.
	UpdateSubmodules(ctx context.Context, dir string) error
	// RemoveScratch removes one in any state, with all that is in it.
	RemoveScratch(ctx context.Context, clone, path string) error
	// ScratchEnv holds NAME=value pairs that keep an agent's git from running hooks or recording resolutions.
	ScratchEnv() []string
	// Forget deletes the refs at or under a prefix, and the mirror of a branch.
	Forget(ctx context.Context, clone, prefix string, remote task.Remote, branch task.Branch) error
}

// Location is a place in a repository. Symbolic links are resolved.
type Location struct {
	Clone string
	// Worktree is the top of the checkout that holds the folder. It is empty in a bare repository.
	Worktree string
}

// RemoteBranches is what a remote has now.
type RemoteBranches struct {
	Default task.Branch
	Tips    map[task.Branch]task.SHA
}

// Push is one update of a remote branch. On success the local branch tracks it.
type Push struct {
	// Dir is where the hooks run.
	Dir    string
	Remote task.Remote
	// Local is the branch whose tip is Commit, and Branch its name on the remote.
	Local, Branch task.Branch
	Commit        task.SHA
	// Lease, if set, allows replacing exactly that commit. Otherwise only a fast-forward is allowed.
	Lease task.SHA
}

// Commit is one commit's message.
type Commit struct {
	SHA           task.SHA
	Subject, Body string
}

// Worktree is one registered checkout.
type Worktree struct {
	Path string
	// Branch is empty when detached. During a rebase it is the branch being rebased.
	Branch task.Branch
	Head   task.SHA
	// Missing is set when the folder is gone.
	Missing bool
}

// NewWorktree is a worktree to make. A registration whose folder is gone does not stand in its way.
type NewWorktree struct {
	Clone, Path string
	Branch      task.Branch
	// From makes the branch there, with no upstream. If empty, the branch exists.
	From task.SHA
}

// Status is the state of a worktree.
type Status struct {
	// Branch is empty when detached.
	Branch task.Branch
	Head   task.SHA
	// Operation names a rebase, merge, cherry-pick, revert, am or bisect in progress.
	Operation string
	// Changes is what CommitAll would commit.
	Changes []Change
	// Hidden describes work that no commit here would hold: edits to assume-unchanged or skip-worktree
	// files, and changes, stashes or unpushed commits inside submodules.
	Hidden []string
}

// Change is one path that differs from HEAD.
type Change struct {
	Path string
	Kind ChangeKind
}

// ChangeKind is how a path differs.
type ChangeKind string

// New covers untracked and added files.
const (
	New        ChangeKind = "new"
	Modified   ChangeKind = "modified"
	Deleted    ChangeKind = "deleted"
	Renamed    ChangeKind = "renamed"
	Conflicted ChangeKind = "conflicted"
)
