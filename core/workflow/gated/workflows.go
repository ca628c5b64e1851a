// Package gated holds the workflows in which agents propose and code decides. Each is a short list
// of phases. A run that goes on after a hold or a kill takes the same list from the top, and the
// phases that have ended answer from the record.
package gated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"pablo/core/agent"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
)

// All lists the workflows. A new one is a file and a line here.
func All() []Workflow {
	return []Workflow{
		scoutWorkflow(),
		planWorkflow(),
		buildWorkflow(),
		tddWorkflow(),
		reviewWorkflow(),
		sdlcWorkflow(),
		fixWorkflow(),
		addressWorkflow(),
		benchWorkflow(),
	}
}

// Workflow is a fixed order of phases.
type Workflow struct {
	Name task.Agent
	// About is one line for a menu.
	About string
	// Agents are those that it may run.
	Agents []task.Agent
	// needs are checked before the run is queued, and again before it starts.
	needs []func(Start) error
	// compares is set for a workflow that takes several rosters.
	compares bool
	// reports is set for one whose agent's answer is itself the result.
	reports bool
	// replies is set for one whose agent answers threads.
	replies bool
	// goal is its request where the user gives none, in place of the task's.
	goal  string
	steps []step
	// followUp replaces the usual steps of a run that the user starts by telling a finished one something.
	followUp []step
	// scratch replaces the run's name as that of its scratch worktree.
	scratch string
}

// step is one entry of a workflow's list: a phase, or a few that belong together.
type step func(*flow, context.Context) error

// Names lists the workflows' names.
func Names() []task.Agent {
	return lists.Map(All(), func(w Workflow) task.Agent { return w.Name })
}

// Find finds a workflow by its name.
func Find(name task.Agent) (Workflow, error) {
	for _, w := range All() {
		if w.Name == name {
			return w, nil
		}
	}
	return Workflow{}, fmt.Errorf("there is no workflow %q; the workflows are %s", name, strings.Join(text.Strings(Names()), ", "))
}

// Start is what a workflow would start from.
type Start struct {
	task.Flow
	Task     task.Task
	Gates    []string
	Agents   agent.Settings
	Settings Settings
}

// Check refuses a run that could not end well, and otherwise gives the profiles that it may use.
func (w Workflow) Check(start Start) ([]agent.Profile, error) {
	if len(start.Rosters) > 1 && !w.compares {
		return nil, fmt.Errorf("%s takes one roster; bench compares several", w.Name)
	}
	if start.Threads != nil && !w.replies {
		return nil, fmt.Errorf("%s answers no threads; %s does", w.Name, task.AddressWorkflow)
	}
	var used []agent.Profile
	for _, roster := range w.rosters(start) {
		profiles, err := start.Settings.Roster(roster, start.Agents)
		if err != nil {
			return nil, err
		}
		for _, name := range w.Agents {
			used = append(used, profiles[name])
		}
	}
	for _, need := range w.needs {
		if err := need(start); err != nil {
			return nil, fmt.Errorf("%s %w", w.Name, err)
		}
	}
	return used, nil
}

func (w Workflow) rosters(start Start) []task.Roster {
	switch {
	case len(start.Rosters) > 0:
		return lists.Distinct(lists.Map(start.Rosters, func(roster task.Roster) task.Roster { return cmp.Or(roster, DefaultRoster) }))
	case w.compares:
		return start.Settings.RosterNames()
	}
	return []task.Roster{DefaultRoster}
}

func hasGates(start Start) error {
	if len(start.Gates) == 0 && !start.Ungated {
		return fmt.Errorf(`needs gates to judge the work by: add, for example, gates = ["make test"] to [projects.%s]`, start.Task.Project)
	}
	return nil
}

func hasReview(start Start) error {
	if !start.Settings.Compliance.Enabled && !start.Settings.Code.Enabled {
		return errors.New("has nothing to do: turn on review.compliance or review.code")
	}
	return nil
}
