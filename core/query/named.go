package query

import (
	"context"
	"fmt"
	"strings"

	"pablo/core/lookup"
	"pablo/core/task"
)

// Named finds the task that a name means, from the store alone.
func (q *Queries) Named(ctx context.Context, name string, project task.Project) (task.Task, error) {
	if strings.TrimSpace(name) == "" { // no folder stands in for it
		return task.Task{}, fmt.Errorf("there is no task %q", name)
	}
	where := lookup.Where{Project: project}
	if q.ledger.Settings.Unknown { // and so are the projects
		where.Project = ""
	}
	t, err := q.finder.Task(ctx, name, where)
	if err == nil && project != "" && t.Project != project {
		return task.Task{}, fmt.Errorf("task %d is in project %s, not %s", t.ID, t.Project, project)
	}
	return t, err
}
