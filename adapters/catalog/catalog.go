// Package catalog is how a forge, a tracker, a harness or a launcher describes itself. The engine's ports, the
// names that configuration accepts, doctor and install are all made from one list of these.
package catalog

import (
	"context"
	"path/filepath"

	"pablo/adapters/harness"
	"pablo/adapters/harness/slash"
	"pablo/adapters/machine/supervisor"
	"pablo/core/agent"
	"pablo/core/forge"
	"pablo/core/machine"
	"pablo/core/task"
	"pablo/core/tracker"
)

// Catalog is every adapter that the program has.
type Catalog struct {
	Forges    []Forge
	Trackers  []Tracker
	Harnesses []Harness
	Launchers []Launcher
}

// Program is the CLI behind an adapter. It is zero where the adapter has none of its own.
type Program struct {
	Name string
	// Oldest is the version before which something that pablo uses is missing. An older one fails doctor.
	Oldest string
	// Tested is the oldest version of a harness that pablo has been run with. An older one gets a note.
	Tested string
	// VersionFlag is empty for --version.
	VersionFlag string
	// Variables name those that say where it keeps its settings and login, so that the timer gets them. None is a secret.
	Variables []string
}

// Forge describes a kind of forge. Doctor checks its login if what Open returns has a Login method.
type Forge struct {
	Name    task.Forge
	Program Program
	// PublicHost is where doctor checks the login before there is any project.
	PublicHost task.Host
	// Sites, if set, lists the logins of its CLI. It is asked often, and never uses the network.
	Sites func() []forge.Site
	// Likely, if set, guesses whether a host that has no login is of this kind, so that the error names the right cure.
	Likely func(task.Host) bool
	// Tokens and Open are as for a Tracker.
	Tokens []string
	Open   func(unset []string) forge.Forge
}

// Tracker describes an issue tracker. Doctor checks its login if what Open returns has a Login method.
type Tracker struct {
	Name    task.Tracker
	Program Program
	// Tokens name the variables that can log its CLI in. Neither agents nor the timer get them.
	Tokens []string
	// Open starts no process. The CLI is not to inherit the variables that unset names.
	Open func(unset []string) tracker.Tracker
}

// Harness describes a program that runs agents.
type Harness struct {
	Name    task.Harness
	Program Program
	// Open is given a private folder, which it has to make if it needs one.
	Open func(dir string) agent.Harness
	// Sessions, if set, lists those that people have open, without starting a process. dir is as Open's.
	Sessions func(dir string, getenv func(string) string) []task.OpenSession
	// Check, if set, tells doctor whether the installed program takes the flags that a run passes.
	Check func(context.Context) error
	// Command, if set, is the slash command that install writes and uninstall removes.
	Command func(getenv func(string) string) slash.File
}

// Launcher describes a place where runs happen.
type Launcher struct {
	Name    agent.Launcher
	Program Program
	Open    func(Home) machine.Launcher
	// Leaves, if set, lists the files that it writes in other programs' folders, for uninstall.
	Leaves func(Home) []string
}

// Home is what adapters may know of the home that they serve.
type Home struct {
	Getenv func(string) string
	// State is pablo's own folder, and Runs the one that holds every run's evidence.
	State, Runs string
	// Env holds NAME=value pairs that make another pablo process find this home.
	Env []string
}

// Headless starts a supervisor with no window.
func (h Home) Headless() supervisor.Headless { return supervisor.Headless{Env: h.Env} }

// Delegated has another program start a supervisor.
func (h Home) Delegated() supervisor.Delegated {
	return supervisor.Delegated{Dir: filepath.Join(h.State, "launch"), Env: h.Env}
}

// Opened is every adapter of a catalog, by name.
type Opened struct {
	Forges    map[task.Forge]forge.Forge
	Trackers  map[task.Tracker]tracker.Tracker
	Harnesses map[task.Harness]agent.Harness
	Launchers map[agent.Launcher]machine.Launcher
}

// Open makes every adapter, and the headless launcher, to which all others fall back.
func (c Catalog) Open(home Home) Opened {
	opened := Opened{
		Forges:    map[task.Forge]forge.Forge{},
		Trackers:  map[task.Tracker]tracker.Tracker{},
		Harnesses: map[task.Harness]agent.Harness{},
		Launchers: map[agent.Launcher]machine.Launcher{agent.Headless: home.Headless()},
	}
	var tokens []string
	for _, f := range c.Forges {
		opened.Forges[f.Name] = f.Open(nil)
		tokens = append(tokens, f.Tokens...)
	}
	for _, t := range c.Trackers {
		opened.Trackers[t.Name] = t.Open(nil)
		tokens = append(tokens, t.Tokens...)
	}
	for _, h := range c.Harnesses {
		opened.Harnesses[h.Name] = harness.Withholding(h.Open(filepath.Join(home.State, string(h.Name))), tokens)
	}
	for _, l := range c.Launchers {
		opened.Launchers[l.Name] = l.Open(home)
	}
	return opened
}

// Variables are those of all programs.
func (c Catalog) Variables() []string {
	var names []string
	for _, f := range c.Forges {
		names = append(names, f.Program.Variables...)
	}
	for _, t := range c.Trackers {
		names = append(names, t.Program.Variables...)
	}
	for _, h := range c.Harnesses {
		names = append(names, h.Program.Variables...)
	}
	for _, l := range c.Launchers {
		names = append(names, l.Program.Variables...)
	}
	return names
}

// Commands are the slash commands of all harnesses that have one.
func (c Catalog) Commands(getenv func(string) string) []slash.File {
	var files []slash.File
	for _, h := range c.Harnesses {
		if h.Command != nil {
			files = append(files, h.Command(getenv))
		}
	}
	return files
}

// Files lists all that the adapters may have written in other programs' folders.
func (c Catalog) Files(home Home) []string {
	var paths []string
	for _, file := range c.Commands(home.Getenv) {
		paths = append(paths, file.Path)
	}
	for _, l := range c.Launchers {
		if l.Leaves != nil {
			paths = append(paths, l.Leaves(home)...)
		}
	}
	return paths
}

// OpenSessions lists the sessions that people have open, in the harnesses that can say so.
func (c Catalog) OpenSessions(home Home) (open []task.OpenSession) {
	for _, h := range c.Harnesses {
		if h.Sessions != nil {
			open = append(open, h.Sessions(filepath.Join(home.State, string(h.Name)), home.Getenv)...)
		}
	}
	return open
}
