package board

import (
	"strings"

	"pablo/core/english"
	"pablo/core/task"
)

// Stack is an open task's place among the open tasks that build on each other.
type Stack struct {
	// Parent is the task that it builds on, if any.
	Parent   *Relative
	Children []Relative
}

// Relative is another task of a stack.
type Relative struct {
	ID   task.ID
	Name string
}

// StackOf finds a task's relatives.
func StackOf(t task.Task, tasks []task.Task, names Names) Stack {
	var stack Stack
	if !t.Open() {
		return stack
	}
	// This runs for every pair of tasks, and copying a task is costly, so branch names rule most pairs out first.
	branch := t.RemoteBranch()
	for i := range tasks {
		switch other := &tasks[i]; {
		case other.Base == t.Base || other.State == task.Closed:
		case other.Base != branch && other.ForkPoint.Parent != t.ID && t.ForkPoint.Parent != other.ID &&
			other.Branch != t.Base && (other.PR == nil || other.PR.Branch != t.Base):
		case other.IsBaseOf(t, t.Base):
			stack.Parent = &Relative{other.ID, names.Of(*other)}
		case t.IsBaseOf(*other, other.Base):
			stack.Children = append(stack.Children, Relative{other.ID, names.Of(*other)})
		}
	}
	return stack
}

// String is "on #12, under #14", or empty for a task that is in no stack.
func (s Stack) String() string {
	var parts, children []string
	if s.Parent != nil {
		parts = append(parts, "on "+task.Spoken(s.Parent.Name))
	}
	for _, child := range s.Children {
		children = append(children, task.Spoken(child.Name))
	}
	if len(children) > 0 {
		parts = append(parts, "under "+english.Some(children))
	}
	return strings.Join(parts, ", ")
}
