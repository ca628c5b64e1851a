// Package engine runs pablo's loop: observe, decide, record, act, record the result. The cockpit,
// the commands and the timer all go through it, and it reaches the world only through its ports.
//
// A file's name begins with its part:
//
//	port_     the interfaces that adapters implement
//	poll      observing all tasks, and moving those with news
//	effect    what entering a state does
//	command   what the user asks of a task
//	find_     which project, task or issue a person means
//	worktree  making, following and removing the places where work lives
//	run_      the queue of runs, and the supervisor's side of one
//	host_     what sync and the workflows get from the engine
//	lock      who may do what at once
//	view      reading, for every screen
package engine

import (
	"context"
	"fmt"
	"sync"
	"time"

	"pablo/core/agent"
	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/tracker"
	"pablo/core/workflow/gated"
	"pablo/core/workflow/rebase"
)

// Ports is the world as the engine sees it.
type Ports struct {
	Config    settings.Config
	Store     storage.Store
	Locks     storage.Locks
	Git       Git
	Forge     forge.Forge
	Trackers  map[task.Tracker]tracker.Tracker
	Files     machine.Files
	Shell     machine.Shell
	RunFiles  machine.RunFiles
	Harnesses map[task.Harness]agent.Harness
	Launchers map[agent.Launcher]machine.Launcher
	Processes machine.Processes
	Notifier  machine.Notifier
	Clock     func() time.Time
	// CalledBy names the agent that runs this process, if one does. Nothing can then be changed.
	CalledBy task.Agent
}

// MayChange refuses an agent.
func (p Ports) MayChange() error {
	if p.CalledBy != "" {
		return fmt.Errorf("an agent may not change anything through pablo, and PABLO_AGENT says that this is %s", p.CalledBy)
	}
	return nil
}

// Engine keeps no state of its own, so it is safe for concurrent use.
type Engine struct{ ports Ports }

// On makes an engine that works on the given world.
func On(ports Ports) *Engine { return &Engine{ports: ports} }

// operation is one call into the engine: the settings that it runs under, and what it has done so far.
type operation struct {
	Ports
	settings settings.Settings
	events   []ledger.Event
	warnings []string
	// unreachable are the sources that have failed during the operation.
	unreachable map[task.SourceName]bool
	// opened holds the paths of the scratch worktrees that the operation has made itself.
	opened *sync.Map
}

// look begins an operation that changes nothing. It can go on with the last good settings despite its error.
func (e *Engine) look() (*operation, error) {
	settings, err := e.ports.Config.Load()
	return &operation{Ports: e.ports, settings: settings, unreachable: map[task.SourceName]bool{}, opened: &sync.Map{}}, err
}

// act begins an operation that may change things.
func (e *Engine) act() (*operation, error) {
	if err := e.ports.MayChange(); err != nil {
		return nil, err
	}
	return e.look()
}

// now has no monotonic reading, so that time asleep counts.
func (o *operation) now() time.Time { return o.Clock().Round(0) }

func (o *operation) project(t task.Task) settings.Project {
	project, _ := o.settings.Project(t.Project)
	return project
}

func (o *operation) view(t task.Task) lifecycle.TaskView {
	return lifecycle.TaskView{Task: t, Rules: o.project(t).Rules, Now: o.now()}
}

func (o *operation) step(t task.Task) *lifecycle.Step {
	project := o.project(t)
	project.Rules.Writers = writers(project)
	return lifecycle.Begin(t, project.Rules, o.now())
}

func (o *operation) warnf(format string, args ...any) {
	o.warnings = append(o.warnings, fmt.Sprintf(format, args...))
}

func (o *operation) outcome(t task.Task) ledger.Outcome {
	return ledger.Outcome{Task: t, Events: o.events, Warnings: o.warnings}
}

// Git is the user's repositories. A clone is the main checkout, or the folder of a bare repository.
// Nothing here stashes or resets, and only a landing's Move writes files in a folder of the user's.
type Git interface {
	rebase.Git
	gated.Trees
	git.Scratches
	git.Worktrees
	git.Differ

	// Remotes works out where pull requests go and where branches are pushed. want, if set, names the upstream.
	Remotes(ctx context.Context, clone string, want task.Repo) (task.Remotes, error)
	// Routes is Remotes, with the settings of single branches.
	Routes(ctx context.Context, clone string, want task.Repo) (git.Routes, error)
	// PushedTo reports whether a local branch has been pushed to the remote's branch under the name that it has now.
	PushedTo(ctx context.Context, clone string, local task.Branch, remote task.Remote, branch task.Branch) (bool, error)
	// RemoteBranches asks the remote itself.
	RemoteBranches(ctx context.Context, clone string, remote task.Remote) (git.RemoteBranches, error)
	// Fetch brings a branch's tip from the remote and updates its tracking ref, or returns ErrNotFound.
	Fetch(ctx context.Context, clone string, remote task.Remote, branch task.Branch) (task.SHA, error)
	// Push sets the remote's branch to a commit, unless that needs a submodule's commit that nobody could fetch.
	Push(ctx context.Context, push git.Push) error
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
	Commits(ctx context.Context, clone string, tip task.SHA, outside ...task.SHA) ([]git.Commit, error)
	// Unpushed counts the commits under tip that head has neither as they are nor rebased.
	Unpushed(ctx context.Context, clone string, tip, head task.SHA) (int, error)
	// EverHeld reports whether the branch contains the commit or, by its reflog, once did.
	EverHeld(ctx context.Context, clone string, branch task.Branch, commit task.SHA) (bool, error)
	// Unmatched lists, newest first, the commits under old and under none of outside whose patch is in no commit under head.
	Unmatched(ctx context.Context, worktree string, old, head task.SHA, outside ...task.SHA) ([]git.Replaced, error)
	// ReadChanges hands over the changed files one by one. It leaves out folders, and files that have gone.
	ReadChanges(ctx context.Context, worktree string, changes []git.Change, each func(git.ChangedFile)) error
	// CommitAll commits every change, untracked files included, and runs the hooks.
	CommitAll(ctx context.Context, worktree, message string) error
}
