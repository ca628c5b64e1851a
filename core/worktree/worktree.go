// Package worktree makes, follows and removes worktrees, and saves what would be lost with one.
package worktree

import (
	"context"
	"sync"

	"pablo/core/checkout"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/machine"
	"pablo/core/observe"
)

// Git is what worktrees need of a repository.
type Git interface {
	git.Reader
	git.Worktrees
	git.Salvage
	git.Scratches
	ReviewGit
	// PushesToUpstream reports whether push.default has git push a branch to its upstream, whatever that is called.
	PushesToUpstream(ctx context.Context, clone string) (bool, error)
}

// Files is what they need of the disk.
type Files interface {
	machine.Disk
	machine.WorktreeFiles
}

// Manager looks after the tasks' own worktrees and the scratch ones.
type Manager struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	observer  *observe.Observer
	git       Git
	files     Files
	shell     machine.Shell
	// opened holds the paths of the scratch worktrees that this call has made.
	opened sync.Map
}

// New makes the Manager of one call.
func New(
	ledger *ledger.Ledger, checkouts *checkout.Checkouts, observer *observe.Observer, git Git, files Files,
	shell machine.Shell,
) *Manager {
	return &Manager{ledger: ledger, checkouts: checkouts, observer: observer, git: git, files: files, shell: shell}
}
