package git

import (
	"context"
	"errors"
	"time"

	"pablo/core/task"
)

// Worktrees makes and removes the checkouts that people work in.
type Worktrees interface {
	// AddWorktree makes one with its submodules. If it fails, it leaves no folder, registration or new branch.
	AddWorktree(ctx context.Context, worktree NewWorktree) error
	// TakeBackWorktree ends an AddWorktree whose caller has died, at whatever point, and removes what it has made.
	// A worktree or branch that someone has worked on since is kept; if it is only half made, that is an error.
	TakeBackWorktree(ctx context.Context, worktree NewWorktree) (kept bool, err error)
	// RemoveWorktree removes the folder and its registration, or just the registration if the folder is gone.
	// It refuses if Status would show changes, unless discard is set, and one that is InUse. Ignored files go with it.
	RemoveWorktree(ctx context.Context, clone, path string, discard bool) error
	// SetUpstream has a local branch track the remote's, unless it tracks one already.
	SetUpstream(ctx context.Context, clone string, local task.Branch, remote task.Remote, branch task.Branch) error
	// DeleteBranch deletes a branch and its configuration, but only if it is still at tip and checked out nowhere.
	DeleteBranch(ctx context.Context, clone string, branch task.Branch, tip task.SHA) error
}

// Salvage finds and saves what removing a worktree or a branch would lose although git's status shows nothing.
type Salvage interface {
	// Irreplaceable lists the ignored files and folders, those in submodules too, that nothing could make again:
	// all but dependencies, builds, caches, and what was copied or set up and has not changed. Untracked secrets count too.
	Irreplaceable(ctx context.Context, worktree string, copies task.CopyStates) ([]string, error)
	// NoteSetup records, for Irreplaceable, what a setup has made.
	NoteSetup(ctx context.Context, setup SetupRun) error
	// CheckRemovable returns the error that RemoveWorktree would, even with discard.
	CheckRemovable(ctx context.Context, clone, path string) error
	// Stranded lists the newest of the commits that only the reflogs of what is going hold, and of which no safe commit is a copy.
	Stranded(ctx context.Context, going Removal) ([]task.SHA, error)
	// BundleSubmodules writes the commits that only a submodule's reflog holds into files, and returns their folder and names.
	BundleSubmodules(ctx context.Context, worktree string) (dir string, names []string, err error)
	// NotCarriedOver lists those of the commits that no rebase of the remote's branch has carried over into tip.
	NotCarriedOver(ctx context.Context, clone string, commits []task.SHA, tip task.SHA, remote task.Remote, branch task.Branch) ([]task.SHA, error)
	// Rescue saves under a new ref, as one commit, the worktree's files, with its HEAD, its index and
	// the commits in also as ancestors. It changes nothing else. With no worktree, it saves just those commits.
	// It leaves out untracked secrets. It fails if there is work that a ref cannot hold, as in a submodule or a nested repository.
	Rescue(ctx context.Context, clone, worktree, ref string, also ...task.SHA) error
	// SavedRefs lists the refs under a prefix, with what git knows of them.
	SavedRefs(ctx context.Context, clone, prefix string) ([]task.Saved, error)
	// DeleteRef deletes a ref that is still at the commit.
	DeleteRef(ctx context.Context, clone, ref string, at task.SHA) error
}

// SetupRun is one run of a project's setup.
type SetupRun struct {
	Worktree, Command string
	Began             time.Time
	// Before is what was irreplaceable when it began, and Copies how the copies stand at its end.
	Before []string
	Copies task.CopyStates
	// Unattended is set where nobody can have been at work meanwhile.
	Unattended bool
}

// Removal is a worktree and a branch that are about to be removed. Either may be empty.
type Removal struct {
	Clone, Worktree string
	Branch          task.Branch
	// Safe are commits that are kept elsewhere, be it only on the forge.
	Safe []task.SHA
}

// Scratches makes and removes what is pablo's own in a repository.
type Scratches interface {
	// AddScratch checks a commit out, detached, with no hooks and no submodules.
	AddScratch(ctx context.Context, clone, path string, at task.SHA) error
	// UpdateSubmodules checks a scratch worktree's submodules out as its HEAD has them.
	UpdateSubmodules(ctx context.Context, dir string) error
	// SwitchScratch takes one that has no changes to another commit.
	SwitchScratch(ctx context.Context, dir string, to task.SHA) error
	// Seal says that from now on a scratch worktree's files may be an agent's. pablo's git then runs no hook there,
	// enters no repository that an agent has made, and runs the user's filters in the checkout trusted.
	Seal(ctx context.Context, dir, trusted string) error
	// AsSealed runs something while the worktree's path holds only what was there when it was sealed, if it was.
	AsSealed(ctx context.Context, dir string, run func() error) error
	// CopyLinked replaces each file that has a hard link elsewhere with a copy.
	CopyLinked(ctx context.Context, dir string) error
	// Afresh runs something while the path holds a new checkout of the sealed commit, and keeps what that makes.
	// It names the committed files that differ from what was shown. A worktree with no seal stays as it is.
	Afresh(ctx context.Context, dir string, run func()) (unseen []string, err error)
	// RemoveScratch removes one in any state, with all that is in it. A registration that is InUse stays.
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
	// Folder is the path from that top, and empty at the top itself.
	Folder string
}

// Worktree is one registered checkout.
type Worktree struct {
	Path string
	// Branch is empty when detached. During a rebase it is the branch being rebased.
	Branch task.Branch
	Head   task.SHA
	// Missing is set when the folder is gone.
	Missing bool
	// InUse says, with the cure, why a missing one must stay registered: it has staged work, or was only moved.
	InUse string
}

// NewWorktree is a worktree to make. A registration whose folder is gone does not stand in its way, unless it is InUse.
type NewWorktree struct {
	Clone, Path string
	Branch      task.Branch
	// From makes the branch there, with no upstream. If empty, the branch exists.
	From task.SHA
	// Untrusted leaves out the submodules, and keeps pablo's git from running any hook or filter there.
	Untrusted bool
}

// ErrNotARepository is for a folder that is in no git repository.
var ErrNotARepository = errors.New("not in a git repository")

// CheckoutOf is the folder that has the branch checked out, or empty.
func CheckoutOf(worktrees []Worktree, branch task.Branch) string {
	for _, worktree := range worktrees {
		if worktree.Branch == branch && !worktree.Missing {
			return worktree.Path
		}
	}
	return ""
}
