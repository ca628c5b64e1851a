package agent

import (
	"pablo/core/task"
)

// PhaseAgents lists the built-in agents that only workflows run.
func PhaseAgents() []task.Agent {
	return []task.Agent{task.Scout, task.Planner, task.Tester, task.Builder, task.Reviewer, task.Documenter, task.Fixer}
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
