package board

import (
	"strconv"
	"strings"

	"pablo/core/task"
)

// Names gives each task a name that no open task shares.
type Names struct {
	several bool
	// taken has the projects of the open tasks that answer to each name.
	taken map[string][]task.Project
}

// NewNames is for some tasks, which may be of several projects.
func NewNames(tasks []task.Task, several bool) Names {
	n := Names{several, make(map[string][]task.Project, len(tasks))}
	for i := range tasks {
		if t := &tasks[i]; t.State != task.Closed {
			name := strings.ToLower(t.Name(several))
			n.taken[name] = append(n.taken[name], t.Project)
		}
	}
	return n
}

// Of is a task's name.
func (n Names) Of(t task.Task) string {
	name := t.Name(n.several)
	others, inProject := len(n.taken[strings.ToLower(name)]), 0
	for _, project := range n.taken[strings.ToLower(name)] {
		if project == t.Project {
			inProject++
		}
	}
	if t.Open() {
		others, inProject = others-1, inProject-1
	}
	switch {
	case others <= 0:
		return name
	case inProject <= 0 && t.Issue != nil:
		return t.LongName()
	}
	return strconv.Itoa(int(t.ID))
}
