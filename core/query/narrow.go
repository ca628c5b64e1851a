package query

import (
	"maps"
	"slices"

	"pablo/core/task"
)

// share tells what is about one project from what is only about others. The zero value leaves nothing out.
type share struct {
	Project task.Project
	Tasks   []task.ID
	// Foreign are the sources that only other projects' tasks use.
	Foreign map[task.SourceName]bool
}

func shareOf(project task.Project, tasks []task.Task) share {
	if project == "" {
		return share{}
	}
	s := share{Project: project, Foreign: map[task.SourceName]bool{}}
	for i := range tasks {
		t := &tasks[i]
		if t.Project == project {
			s.Tasks = append(s.Tasks, t.ID)
		}
		sources := []task.SourceName{task.ForgeSource(t.Host())}
		if t.Issue != nil {
			sources = append(sources, task.TrackerSource(t.Issue.Ref.Tracker, t.Issue.Ref.Repo.Host))
		}
		for _, source := range sources {
			foreign, seen := s.Foreign[source]
			s.Foreign[source] = t.Project != project && (foreign || !seen)
		}
	}
	return s
}

func (s share) has(id task.ID) bool { return s.Project == "" || slices.Contains(s.Tasks, id) }

// narrow leaves out other projects' runs, syncs, spending and sources.
func (s share) narrow(shared task.Shared, active []task.Run) (task.Shared, []task.Run) {
	if s.Project == "" {
		return shared, active
	}
	shared.Sources = maps.Clone(shared.Sources)
	maps.DeleteFunc(shared.Sources, func(name task.SourceName, _ task.Source) bool { return s.Foreign[name] })
	shared.Syncs = map[task.Project]task.Source{s.Project: shared.Syncs[s.Project]}
	shared.Spend = shared.Spend.Of[s.Project]
	return shared, slices.DeleteFunc(active, func(run task.Run) bool { return !s.has(run.Task) })
}
