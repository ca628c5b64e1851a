package gated

import (
	"fmt"
	"maps"
	"slices"

	"pablo/core/agent"
	"pablo/core/english"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/plan"
	"pablo/core/workflow/scope"
)

// DefaultRoster is how the user names the agents as [agents] has them.
const DefaultRoster task.Roster = "default"

// Settings are what one project says about its workflows.
type Settings struct {
	Protect scope.Protection
	Bounds  []plan.Bound
	// Brief is a shell command whose output is added to each brief.
	Brief string
	// HoldAfter names phases, or their agents.
	HoldAfter        []string
	Compliance, Code Review
	// Rosters hold every agent, with the roster laid over it.
	Rosters map[task.Roster]map[task.Agent]agent.Profile
}

// Review is one of the two reviews.
type Review struct {
	Enabled bool
	// Model replaces the reviewer's own.
	Model string
}

// DefaultSettings are the settings where nothing is configured.
func DefaultSettings() Settings {
	return Settings{Protect: scope.DefaultProtection(), Compliance: Review{Enabled: true}, Code: Review{Enabled: true}}
}

// Holdable lists what hold_after may name.
func Holdable() []string {
	return append([]string{"plan", "test", "build", "review", "document", "fix", "address"}, text.Strings(agent.PhaseAgents())...)
}

// RosterNames lists the rosters, the default one first.
func (s Settings) RosterNames() []task.Roster {
	return append([]task.Roster{DefaultRoster}, slices.Sorted(maps.Keys(s.Rosters))...)
}

// Roster finds the profiles of a roster's agents.
func (s Settings) Roster(name task.Roster, agents agent.Settings) (map[task.Agent]agent.Profile, error) {
	if name == "" || name == DefaultRoster {
		return agents.Profiles, nil
	}
	if profiles, known := s.Rosters[name]; known {
		return profiles, nil
	}
	return nil, fmt.Errorf("there is no roster %q, only %s; [rosters.NAME.AGENT] adds one", name, english.Some(text.Strings(s.RosterNames())))
}

// PlanRules are what a plan is held to, given the files that exist and who builds.
func (s Settings) PlanRules(exists func(path string) bool, builder agent.Profile) plan.Rules {
	return plan.Rules{Exists: exists, Bounds: s.Bounds, Builder: plan.Worker{Model: builder.Model, Effort: builder.Effort}}
}
