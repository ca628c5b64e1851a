package engine

import (
	"context"

	"pablo/core/task"
)

// WorktreeGit makes, inspects and removes the checkouts that people work in.
type WorktreeGit interface {
	// Locate says which repository a folder is in, or returns ErrNotARepository.
	Locate(ctx context.Context, dir string) (Location, error)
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
