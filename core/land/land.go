// Package land moves the user's branches. It gives sync and the workflows what they ask of their host.
package land

import (
	"context"

	"pablo/core/checkout"
	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/machine"
	"pablo/core/observe"
	"pablo/core/queue"
	"pablo/core/workflow/rebase"
	"pablo/core/worktree"
)

// Git is what moving a branch needs of a repository.
type Git interface {
	rebase.Git
	git.Remotes
	// PublishConfined is Publish with no hooks but pre-push, which it hands to run as a shell script, with the hook's folder.
	PublishConfined(ctx context.Context, push git.Push, run func(script, folder string) error) error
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
	shell     machine.Shell
}

// New makes the Branches of one call.
func New(
	ledger *ledger.Ledger, checkouts *checkout.Checkouts, observer *observe.Observer,
	worktrees *worktree.Manager, queue *queue.Queue, git Git, forge forge.OfProject, shell machine.Shell,
) *Branches {
	return &Branches{
		ledger: ledger, checkouts: checkouts, observer: observer, worktrees: worktrees,
		queue: queue, git: git, forge: forge, shell: shell,
	}
}
