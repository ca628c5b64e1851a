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
	"fmt"
	"sync"
	"time"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Ports is the world as the engine sees it.
type Ports struct {
	Config    Config
	Store     Store
	Locks     Locks
	Git       Git
	Forge     Forge
	Trackers  map[task.Tracker]Tracker
	Files     Files
	Shell     Shell
	RunFiles  RunFiles
	Harnesses map[task.Harness]agent.Harness
	Launchers map[agent.Launcher]Launcher
	Processes Processes
	Notifier  Notifier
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

// Event is one thing that happened to a task: a transition, or else a note.
type Event struct {
	Task       task.ID
	Label      string
	Title      string
	Emoji      string
	Transition *task.Transition
	Note       string
}

// Outcome is what a command did.
type Outcome struct {
	// Task is the task as the command left it. It is zero for a command on several.
	Task   task.Task
	Events []Event
	// Warnings are troubles that did not keep the command from its work.
	Warnings []string
}

// operation is one call into the engine: the settings that it runs under, and what it has done so far.
type operation struct {
	Ports
	settings Settings
	events   []Event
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

func (o *operation) project(t task.Task) Project {
	project, _ := o.settings.Project(t.Project)
	return project
}

func (o *operation) subject(t task.Task) lifecycle.Subject {
	return lifecycle.Subject{Task: t, Rules: o.project(t).Rules, Now: o.now()}
}

func (o *operation) step(t task.Task) *lifecycle.Step {
	project := o.project(t)
	project.Rules.Writers = writers(project)
	return lifecycle.Begin(t, project.Rules, o.now())
}

func (o *operation) warnf(format string, args ...any) {
	o.warnings = append(o.warnings, fmt.Sprintf(format, args...))
}

func (o *operation) outcome(t task.Task) Outcome {
	return Outcome{Task: t, Events: o.events, Warnings: o.warnings}
}
