package engine

import (
	"context"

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
	WorktreeGit
	DiffGit

	// Remotes works out where pull requests go and where branches are pushed. want, if set, names the upstream.
	Remotes(ctx context.Context, clone string, want task.Repo) (task.Remotes, error)
	// Routes is Remotes, with the settings of single branches.
	Routes(ctx context.Context, clone string, want task.Repo) (Routes, error)
	// PushedTo reports whether a local branch has been pushed to the remote's branch under the name that it has now.
	PushedTo(ctx context.Context, clone string, local task.Branch, remote task.Remote, branch task.Branch) (bool, error)
	// RemoteBranches asks the remote itself.
	RemoteBranches(ctx context.Context, clone string, remote task.Remote) (RemoteBranches, error)
	// Fetch brings a branch's tip from the remote and updates its tracking ref, or returns ErrNotFound.
	Fetch(ctx context.Context, clone string, remote task.Remote, branch task.Branch) (task.SHA, error)
	// Push sets the remote's branch to a commit, unless that needs a submodule's commit that nobody could fetch.
	Push(ctx context.Context, push Push) error
	// SetUpstream has a local branch track the remote's, unless it tracks one already.
	SetUpstream(ctx context.Context, clone string, local task.Branch, remote task.Remote, branch task.Branch) error

	// Renamed finds the local branch whose reflog says that it once had the old name, or returns ErrNotFound.
	Renamed(ctx context.Context, clone string, old task.Branch) (task.Branch, error)
	// CheckedOut is the branch of a linked worktree, or empty. It starts no process.
	CheckedOut(worktree string) task.Branch
	// BegunHere reports whether a branch was made in this clone, and is no checkout of a remote's branch of its name.
	BegunHere(ctx context.Context, clone string, branch task.Branch) (bool, error)
	// Tracking is the remote's branch as last fetched, or ErrNotFound.
	Tracking(ctx context.Context, clone string, remote task.Remote, branch task.Branch) (task.SHA, error)
	// CheckBranchName returns an error if git would not take the name.
	CheckBranchName(ctx context.Context, branch task.Branch) error
	// DeleteBranch deletes a branch and its configuration, but only if it is still at tip and checked out nowhere.
	DeleteBranch(ctx context.Context, clone string, branch task.Branch, tip task.SHA) error
	// Commits lists those reachable from tip and from none of outside, newest first.
	Commits(ctx context.Context, clone string, tip task.SHA, outside ...task.SHA) ([]Commit, error)
	// Unpushed counts the commits under tip that head has neither as they are nor rebased.
	Unpushed(ctx context.Context, clone string, tip, head task.SHA) (int, error)
	// EverHeld reports whether the branch contains the commit or, by its reflog, once did.
	EverHeld(ctx context.Context, clone string, branch task.Branch, commit task.SHA) (bool, error)
	// Unmatched lists, newest first, the commits under old and under none of outside whose patch is in no commit under head.
	Unmatched(ctx context.Context, worktree string, old, head task.SHA, outside ...task.SHA) ([]Replaced, error)
	// ReadChanges hands over the changed files one by one. It leaves out folders, and files that have gone.
	ReadChanges(ctx context.Context, worktree string, changes []Change, each func(ChangedFile)) error
	// CommitAll commits every change, untracked files included, and runs the hooks.
	CommitAll(ctx context.Context, worktree, message string) error
}

// Routes says where a clone's branches go: to Remotes, unless a branch's own settings say otherwise.
type Routes struct {
	task.Remotes
	Branches map[task.Branch]Route
}

// Route is a branch's settings. What is not set is zero.
type Route struct {
	// Push is its pushRemote, or else pushDefault. It has no name if that is a URL which no remote has.
	Push task.Remote
	// Upstream is the branch that it tracks on Remote.
	Remote   task.Remote
	Upstream task.Branch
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

// Replaced is a commit that a push would drop.
type Replaced struct {
	SHA             task.SHA
	Subject, Author string
	// Mine is set if its author has the user's name and e-mail address.
	Mine bool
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
	// Staged is set if the user has staged some of it.
	Staged bool
}

// ChangedFile is a change as it is on disk.
type ChangedFile struct {
	Change
	// Link is what a symbolic link points to.
	Link string
	Size int64
	// Start is the content, or the first megabytes of it.
	Start []byte
	// Filter names the one that git puts it through, such as lfs.
	Filter string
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
