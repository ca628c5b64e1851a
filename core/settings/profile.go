package settings

import (
	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

// ProfileIn is an agent's profile in the roster that a run last used, or the default one if that roster is gone.
func (p Project) ProfileIn(run task.Run, name task.Agent) (agent.Profile, bool) {
	var roster task.Roster
	if n := len(run.Phases); n > 0 {
		roster = run.Phases[n-1].Roster
	}
	if run.Flow != nil && len(run.Flow.Rosters) == 1 {
		roster = run.Flow.Rosters[0]
	}
	profiles, err := p.Workflows.Roster(roster, p.Agents)
	if err != nil {
		profiles = p.Agents.Profiles
	}
	profile, known := profiles[name]
	return profile, known
}

// FlowStart is what a workflow is checked against before it runs.
func (p Project) FlowStart(t task.Task, flow task.Flow) gated.Start {
	return gated.Start{Flow: flow, Task: t, Gates: p.Gates, Agents: p.Agents, Settings: p.Workflows}
}
