// Package git declares what pablo needs of the user's repositories. A clone is the main checkout, or the
// folder of a bare repository. Nothing here stashes or resets.
package git

import (
	"context"

	"pablo/core/task"
)

// Reader is all that leaves the user's branches and files as they are.
type Reader interface {
	Checkouts
	Remotes
	History
	Differ
	Comparer
}

// Checkouts inspects the folders that people work in.
type Checkouts interface {
	// Locate says which repository a folder is in, or returns ErrNotARepository.
	Locate(ctx context.Context, dir string) (Location, error)
	// Worktrees lists all that are registered, the main checkout included.
	Worktrees(ctx context.Context, clone string) ([]Worktree, error)
	// Status looks at a worktree without taking git's locks, whatever the user's configuration hides.
	Status(ctx context.Context, worktree string) (Status, error)
	// CheckedOut is the branch of a linked worktree, or empty. It starts no process.
	CheckedOut(worktree string) task.Branch
}

// Remotes asks where branches go, and what is there.
type Remotes interface {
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
	// FetchPull brings a pull request's head, which outlives its branch.
	FetchPull(ctx context.Context, clone string, remote task.Remote, pull task.PullRequest) (task.SHA, error)
	// Tracking is the remote's branch as last fetched, or ErrNotFound.
	Tracking(ctx context.Context, clone string, remote task.Remote, branch task.Branch) (task.SHA, error)
}

// History reads branches, commits and reflogs.
type History interface {
	// Branches lists the local branches with their tips.
	Branches(ctx context.Context, clone string) (map[task.Branch]task.SHA, error)
	// HasCommit reports whether the commit is in the repository.
	HasCommit(ctx context.Context, clone string, commit task.SHA) (bool, error)
	// Contains reports whether the commit is tip or under it.
	Contains(ctx context.Context, dir string, tip, commit task.SHA) (bool, error)
	// Commits lists those reachable from tip and from none of outside, newest first.
	Commits(ctx context.Context, clone string, tip task.SHA, outside ...task.SHA) ([]Commit, error)
	// Unpushed counts the commits under tip that head has neither as they are nor rebased.
	Unpushed(ctx context.Context, clone string, tip, head task.SHA) (int, error)
	// EverHeld reports whether the branch contains the commit or, by its reflog, once did.
	EverHeld(ctx context.Context, clone string, branch task.Branch, commit task.SHA) (bool, error)
	// Unmatched lists, newest first, the commits under old and under none of outside whose patch is in no commit under head.
	Unmatched(ctx context.Context, worktree string, old, head task.SHA, outside ...task.SHA) ([]Replaced, error)
	// Renamed finds the local branch whose reflog says that it once had the old name, or returns ErrNotFound.
	Renamed(ctx context.Context, clone string, old task.Branch) (task.Branch, error)
	// BegunHere reports whether a branch was made in this clone, and is no checkout of a remote's branch of its name.
	BegunHere(ctx context.Context, clone string, branch task.Branch) (bool, error)
	// CheckBranchName returns an error if git would not take the name.
	CheckBranchName(ctx context.Context, branch task.Branch) error
}

// Committer commits and pushes the user's work.
type Committer interface {
	// ReadChanges hands over the changed files one by one. It leaves out folders, and files that have gone.
	ReadChanges(ctx context.Context, worktree string, changes []Change, each func(ChangedFile)) error
	// CommitAll commits every change but to the paths given, untracked files included, and runs the hooks.
	CommitAll(ctx context.Context, worktree, message string, except ...string) error
	// Push sets the remote's branch to a commit, unless that needs a submodule's commit that nobody could fetch.
	Push(ctx context.Context, push Push) error
}
