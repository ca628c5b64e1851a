package ledger

import (
	"pablo/core/task"
)

// Event is one thing that happened to a task: a transition, or else a note.
type Event struct {
	Task       task.ID
	Label      string
	Title      string
	Emoji      string
	Transition *task.Transition
	Note       string
}

// Outcome is what a command did.
type Outcome struct {
	// Task is the task as the command left it. It is zero for a command on several.
	Task   task.Task
	Events []Event
	// Warnings are troubles that did not keep the command from its work.
	Warnings []string
}
