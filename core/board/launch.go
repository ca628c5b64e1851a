package board

import (
	"slices"

	"pablo/core/task"
)

// Fitting lists the few agents and workflows that suit the task as it stands, the likeliest first.
func (c Card) Fitting() []task.Agent {
	var names []task.Agent
	for _, run := range c.FailedRuns {
		names = append(names, run.Name)
	}
	// An analyst leads until it has reported on the present state of things.
	withAnalyst := func(analyst task.Agent, workflows ...task.Agent) []task.Agent {
		if run := c.LastRun; run == nil || c.Outdated || run.Name != analyst && !slices.Contains(workflows, run.Name) {
			return slices.Concat(names, []task.Agent{analyst}, workflows)
		}
		return slices.Concat(names, workflows, []task.Agent{analyst})
	}
	switch {
	case c.IsReview():
		return append(names, task.ReviewGuide)
	case c.OnlyWatched():
		return names
	case c.State == task.RequestChanges:
		return withAnalyst(task.PRFeedback, task.AddressWorkflow)
	case c.State == task.TestingFailed:
		return withAnalyst(task.TaskFeedback, task.BuildWorkflow)
	case len(c.Checks.Failed) > 0:
		return withAnalyst(task.CIAnalyst, task.FixWorkflow)
	case c.Next.Kind == NextAnswer:
		return append(names, task.AddressWorkflow, task.PRFeedback)
	case c.PR == nil:
		return withAnalyst(task.TaskAnalyst, task.BuildWorkflow, task.PlanWorkflow, task.SDLCWorkflow)
	}
	return append(names, task.ReviewWorkflow, task.BuildWorkflow)
}
