// Package land moves the user's branches. It gives sync and the workflows what they ask of their host.
package land

import (
	"pablo/core/checkout"
	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/observe"
	"pablo/core/queue"
	"pablo/core/workflow/rebase"
	"pablo/core/worktree"
)

// Git is what moving a branch needs of a repository.
type Git interface {
	rebase.Git
	git.Remotes
}

// Branches syncs, restacks and lands.
type Branches struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	observer  *observe.Observer
	worktrees *worktree.Manager
	queue     *queue.Queue
	git       Git
	forge     forge.OfProject
}

// New makes the Branches of one call.
func New(
	ledger *ledger.Ledger, checkouts *checkout.Checkouts, observer *observe.Observer,
	worktrees *worktree.Manager, queue *queue.Queue, git Git, forge forge.OfProject,
) *Branches {
	return &Branches{
		ledger: ledger, checkouts: checkouts, observer: observer, worktrees: worktrees,
		queue: queue, git: git, forge: forge,
	}
}
