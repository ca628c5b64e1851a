package query

import (
	"maps"
	"slices"

	"pablo/core/task"
)

// narrowed leaves out what is only about other projects: their runs, their syncs, and the sources that only their tasks use.
func narrowed(project task.Project, tasks []task.Task, shared task.Shared, active []task.Run) (task.Shared, []task.Run) {
	if project == "" {
		return shared, active
	}
	own, used := map[task.ID]bool{}, map[task.SourceName]bool{}
	for _, t := range tasks {
		own[t.ID] = t.Project == project
		sources := []task.SourceName{task.ForgeSource(t.Host())}
		if t.Issue != nil {
			sources = append(sources, task.TrackerSource(t.Issue.Ref.Tracker, t.Issue.Ref.Repo.Host))
		}
		for _, source := range sources {
			used[source] = used[source] || own[t.ID]
		}
	}
	shared.Sources = maps.Clone(shared.Sources)
	maps.DeleteFunc(shared.Sources, func(name task.SourceName, _ task.Source) bool {
		here, anywhere := used[name]
		return anywhere && !here
	})
	shared.Syncs = map[task.Project]task.Source{project: shared.Syncs[project]}
	shared.Spend = shared.Spend.Of[project]
	return shared, slices.DeleteFunc(active, func(run task.Run) bool { return !own[run.Task] })
}
