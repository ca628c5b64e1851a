package agent

import (
	"fmt"
	"slices"

	"pablo/core/task"
)

// PhaseAgents lists the built-in agents that only workflows run.
func PhaseAgents() []task.Agent {
	return []task.Agent{task.Scout, task.Planner, task.Tester, task.Builder, task.Reviewer, task.Documenter, task.Fixer}
}

// CheckStandsAlone returns an error for a workflow's agent, which a state or a command may not launch. The exception
// is a read-only one with a prompt of the user's. One that writes runs only with its workflow's gates.
func CheckStandsAlone(name task.Agent, profile Profile) error {
	switch {
	case name == task.Resolver:
		return fmt.Errorf("%s needs a rebase that has stopped; `pablo sync --apply` starts it at a conflict", name)
	case slices.Contains(PhaseAgents(), name) && (profile.Instructions == "" || !profile.ReadOnly()):
		return fmt.Errorf("%s is a phase of a workflow; `pablo run --help` lists those, and an agent of your own needs another name", name)
	}
	return nil
}

// phaseProfile is a workflow's agent where nothing is configured. One that writes code needs longer than an analyst.
func phaseProfile(name task.Agent, profile Profile) Profile {
	switch name {
	case task.Builder, task.Fixer, task.Tester:
		profile.Writes = []string{"**"}
	case task.Planner:
		profile.Writes = []string{"specs/**"}
	case task.Documenter:
		profile.Writes = []string{"docs/**", "*.md"}
	default:
		return profile
	}
	profile.Limits.MaxSteps, profile.Limits.MaxTokens = 120, 3_000_000
	return profile
}
