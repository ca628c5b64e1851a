// Package engine wires the parts of core to the ports. The cockpit, the commands and the timer all go
// through it. It keeps reads apart from changes, and is the one place where queued runs are started.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"pablo/core/agent"
	"pablo/core/checkout"
	"pablo/core/command"
	"pablo/core/effect"
	"pablo/core/explain"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/forge/asuser"
	"pablo/core/handover"
	"pablo/core/intake"
	"pablo/core/land"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/machine"
	"pablo/core/merge"
	"pablo/core/observe"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/queue"
	"pablo/core/send"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/supervise"
	"pablo/core/task"
	"pablo/core/tracker"
	"pablo/core/worktree"
)

// Ports is the world as the engine sees it.
type Ports struct {
	Config    settings.Config
	Store     storage.Store
	Locks     storage.Locks
	Git       Git
	Forges    map[task.Forge]forge.Forge
	ForgeAt   forge.Finder
	Trackers  tracker.Set
	Files     machine.Files
	Shell     machine.Shell
	RunFiles  machine.RunFiles
	Harnesses map[task.Harness]agent.Harness
	Launchers map[agent.Launcher]machine.Launcher
	Processes machine.Processes
	Notifier  machine.Notifier
	Clock     func() time.Time
	// OpenSessions, if set, lists the sessions that people have open. Asking is cheap.
	OpenSessions func() []task.OpenSession
	// CalledBy names the agent that runs this process, if one does. Nothing can then be changed.
	CalledBy task.Agent
	// InScript is set if this process was started by a command that pablo runs by itself, such as a gate or a teardown.
	InScript bool
	// OnlyLooks, if set, is why this process may change nothing.
	OnlyLooks error
}

// Git is all that the parts need of a repository. Each is handed its own share.
type Git interface {
	worktree.Git
	land.Git
	handover.Git
	send.Git
	supervise.Git
}

// MayChange refuses an agent, and a process that only looks.
func (p Ports) MayChange() error {
	if p.CalledBy != "" {
		return fmt.Errorf("an agent may not change anything through pablo, and PABLO_AGENT says that this is %s", p.CalledBy)
	}
	return p.OnlyLooks
}

// MustBeUser refuses all that pablo itself sets going. Only the user speaks or merges.
func (p Ports) MustBeUser() error {
	if p.CalledBy == "" && p.InScript {
		return errors.New("only you can speak or merge, and PABLO_TASK says that pablo has started this command; in a shell of your own, unset it")
	}
	return p.MayChange()
}

// Engine keeps no state of its own, so it is safe for concurrent use.
type Engine struct{ ports Ports }

// On makes an engine that works on the given world.
func On(ports Ports) *Engine { return &Engine{ports: ports} }

// call is the parts, made afresh for one call under the settings of that moment. No part sees it.
type call struct {
	ledger     *ledger.Ledger
	finder     *lookup.Finder
	queries    *query.Queries
	worktrees  *worktree.Manager
	queue      *queue.Queue
	branches   *land.Branches
	supervisor *supervise.Supervisor
	commands   *command.Commands
	intake     *intake.Intake
	drafter    *handover.Drafter
	merger     *merge.Merger
	sender     func(asuser.Speaker) *send.Sender
	poller     func(poll.Request) *poll.Poller
}

// open wires a call. With an error in the configuration, that has the last settings that were good.
func (e *Engine) open() (*call, error) {
	p := e.ports
	loaded, err := p.Config.Load()
	l := ledger.New(p.Store, p.Locks, loaded, p.Clock)
	l.OpenSessions = p.OpenSessions
	l.ByAgent = p.CalledBy != ""
	forgeOf := func(name task.Project, host task.Host) forge.Forge {
		project, _ := l.Settings.Project(name)
		return p.Forges[p.ForgeAt.Kind(project.Forge, host)]
	}

	checkouts := checkout.New(&l.Reader, p.Git, p.Files)
	finder := lookup.New(&l.Reader, checkouts, p.Git, p.ForgeAt)
	observer := observe.New(&l.Reader, checkouts, p.Git, func(name task.Project, host task.Host) forge.Reader { return forgeOf(name, host) }, p.Trackers)
	worktrees := worktree.New(l, checkouts, observer, p.Git, p.Files, p.Shell)
	runs := queue.New(l, checkouts, worktrees, p.Harnesses, p.Launchers, p.Processes)
	branches := land.New(l, checkouts, observer, worktrees, runs, p.Git, forgeOf, p.Shell)
	effects := effect.New(l, checkouts, observer, worktrees, runs, branches, forgeOf, p.Trackers, p.Notifier)
	drafter := handover.New(l, checkouts, observer, worktrees, branches, effects, p.Git, p.Files, forgeOf, p.Trackers)
	explainer := explain.New(l, checkouts, forgeOf, p.Shell, p.RunFiles)
	poller := func(request poll.Request) *poll.Poller {
		return poll.New(request, l, checkouts, observer, worktrees, runs, branches, effects, explainer)
	}
	announce := func(ctx context.Context, t task.Task) error { return poller(poll.Request{}).AnnounceCause(ctx, t) }
	return &call{
		ledger: l, finder: finder, worktrees: worktrees, queue: runs, branches: branches,
		queries:    query.New(&l.Reader, checkouts, finder, observer, p.RunFiles, e.resumeLine),
		supervisor: supervise.New(l, checkouts, observer, worktrees, runs, branches, p.Git, p.Files, explainer, announce, p.Shell, p.RunFiles, p.Processes),
		commands:   command.New(l, checkouts, observer, worktrees, runs, branches, effects, p.Git, p.Files, p.Shell),
		intake:     intake.New(l, checkouts, finder, observer, worktrees, branches, effects, p.Git, forgeOf, p.Trackers, p.Config),
		drafter:    drafter,
		merger:     merge.New(l, checkouts, observer, effects, p.Git, forgeOf),
		sender: func(speaker asuser.Speaker) *send.Sender {
			return send.New(l, checkouts, observer, branches, effects, drafter, p.Git, speaker)
		},
		poller: poller,
	}, err
}

// openToChange wires a call that may change things.
func (e *Engine) openToChange() (*call, error) {
	if err := e.ports.MayChange(); err != nil {
		return nil, err
	}
	return e.open()
}

func (e *Engine) resumeLine(run task.Run, profile agent.Profile, in string) string {
	harness, known := e.ports.Harnesses[run.Harness]
	if !known {
		return ""
	}
	words := harness.Reopen(profile, run.Dir, run.Session)
	if words == nil {
		return ""
	}
	return e.ports.Shell.Line(in, words)
}

// queueing says when a call starts the runs whose turn has come.
type queueing int

const (
	// ifItQueues starts them only once the call has queued a run itself.
	ifItQueues queueing = iota
	// ifItReaps also ends the runs of dead supervisors first, and fills their places.
	ifItReaps
	// always also fills the places that are free at the end.
	always
)

// run does a call's work. It is the one place that starts queued runs.
func (c *call) run(ctx context.Context, when queueing, work func() error) error {
	var startErr error
	start := func() { startErr = errors.Join(startErr, c.queue.StartDue(ctx)) }
	c.ledger.Queued = start
	reaped := when != ifItQueues && c.queue.Reap()
	err := work()
	if (reaped || when == always) && !fault.IsUsage(err) {
		start()
	}
	return cmp.Or(err, startErr)
}

// fill is run with no work of its own.
func (c *call) fill(ctx context.Context, when queueing) error {
	return c.run(ctx, when, func() error { return nil })
}
