// Package settings is the configuration, checked and with its defaults filled in.
package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pablo/core/agent"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/sandbox"
	"pablo/core/task"
	"pablo/core/workflow/gated"
	"pablo/core/workflow/rebase"
)

// Config is the user's configuration.
type Config interface {
	// Load is cheap while no file has changed. With an error, which is a *ConfigError,
	// it still returns the last settings that were good, or else the defaults.
	Load() (Settings, error)
	// Register adds a project for the repository at path, without rewriting any file of the user's.
	Register(name task.Project, path string) error
}

// Settings are everything that the engine can be told.
type Settings struct {
	PollInterval time.Duration
	// ExactInterval is set if the user has chosen PollInterval, so that no poll comes sooner or later.
	ExactInterval bool
	Notify        machine.NotifySettings
	Folders       Folders
	// Defaults are the top-level settings. They also serve tasks whose project is no longer configured.
	Defaults Project
	// Projects are sorted by name.
	Projects []Project
	// Unknown is set for the defaults where they stand in for a configuration that could never be read. Nothing is judged by them.
	Unknown bool
}

// Folders are pablo's own.
type Folders struct{ Config, State string }

// Project is one repository and the way that its team works. Paths are absolute.
type Project struct {
	Name task.Project
	Path string
	// Forge and Tracker are empty unless the user has named them. On fills them in.
	Forge task.Forge
	// Repo is zero to detect it from the remote. Its host may be empty.
	Repo task.Repo
	// Base is empty for the remote's default branch.
	Base    task.Branch
	Tracker task.Tracker
	Keys    []string
	// BranchPattern may hold {key} and {slug}.
	BranchPattern string
	// Worktrees is the folder in which the project's worktrees are made.
	Worktrees string
	Copy      []string
	// Setup, Teardown and LogCommand are shell commands.
	Setup, Teardown, LogCommand string
	// Gates are shell commands that must pass before an agent's work lands.
	Gates []string

	Rules     lifecycle.Rules
	Agents    agent.Settings
	Sync      rebase.Settings
	Workflows gated.Settings
	Sandbox   sandbox.Settings
}

// Defaults are the settings where nothing is configured.
func Defaults() Settings {
	return Settings{
		PollInterval: 30 * time.Second,
		Notify:       machine.NotifySettings{Enabled: true},
		Defaults: Project{
			BranchPattern: "{key}-{slug}",
			Rules:         lifecycle.DefaultRules(),
			Agents:        agent.DefaultSettings(),
			Workflows:     gated.DefaultSettings(),
			Sandbox:       sandbox.Settings{Enabled: true},
			Sync:          rebase.Settings{Every: 12 * time.Hour},
		},
	}
}

// Project finds a project's settings. One that is not configured gets the defaults.
func (s Settings) Project(name task.Project) (project Project, configured bool) {
	for _, p := range s.Projects {
		if p.Name == name {
			return p, true
		}
	}
	project = s.Defaults
	project.Name = name
	return project, false
}

// UnusedName names a new project after its repository.
func (s Settings) UnusedName(repo task.Repo) task.Project {
	base := strings.TrimLeft(repo.Name, ".-")
	name := task.Project(base)
	for n := 2; slices.ContainsFunc(s.Projects, func(p Project) bool { return strings.EqualFold(string(p.Name), string(name)) }); n++ {
		name = task.Project(fmt.Sprintf("%s-%d", base, n))
	}
	return name
}

// CheckProject refuses the name of a project that is not configured. No name is fine.
func (s Settings) CheckProject(name task.Project) error {
	if _, configured := s.Project(name); configured || name == "" {
		return nil
	}
	var names []string
	for _, project := range s.Projects {
		names = append(names, string(project.Name))
	}
	if len(names) == 0 {
		return fault.Usagef("there is no project %q, nor any other; run pablo inside a repository to add it", name)
	}
	return fault.Usagef("there is no project %q; the projects are %s", name, strings.Join(names, ", "))
}

// On is the project once the host of its repository is known. Its tracker is its forge's own, unless it names another.
func (p Project) On(host task.Host, find forge.Finder) Project {
	p.Forge = find.Kind(p.Forge, host)
	p.Tracker = cmp.Or(p.Tracker, task.Tracker(p.Forge))
	return p
}

// AgentNames lists the agents that can be launched by name.
func (p Project) AgentNames() []task.Agent {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.Agents.Profiles)), func(name task.Agent) bool {
		return agent.CheckStandsAlone(name, p.Agents.Profiles[name]) != nil || name == task.CommitWriter
	})
}

// Writers lists the agents whose launch needs consent as a write.
func (p Project) Writers() []task.Agent {
	var names []task.Agent
	for name, profile := range p.Agents.Profiles {
		if !profile.ReadOnly() {
			names = append(names, name)
		}
	}
	return names
}
