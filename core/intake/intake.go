// Package intake turns issues, words, branches and pull requests into tasks, and repositories into projects.
package intake

import (
	"pablo/core/checkout"
	"pablo/core/effect"
	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/land"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/observe"
	"pablo/core/settings"
	"pablo/core/tracker"
	"pablo/core/worktree"
)

// Intake starts, adopts and links.
type Intake struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	finder    *lookup.Finder
	observer  *observe.Observer
	worktrees *worktree.Manager
	branches  *land.Branches
	effects   *effect.Runner
	git       git.Reader
	forge     forge.OfProject
	trackers  tracker.Set
	config    settings.Config
}

// New makes the Intake of one call.
func New(
	ledger *ledger.Ledger, checkouts *checkout.Checkouts, finder *lookup.Finder, observer *observe.Observer,
	worktrees *worktree.Manager, branches *land.Branches, effects *effect.Runner, git git.Reader,
	forge forge.OfProject, trackers tracker.Set, config settings.Config,
) *Intake {
	return &Intake{
		ledger: ledger, checkouts: checkouts, finder: finder, observer: observer, worktrees: worktrees, branches: branches,
		effects: effects, git: git, forge: forge, trackers: trackers, config: config,
	}
}
