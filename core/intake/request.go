package intake

import (
	"pablo/core/lookup"
	"pablo/core/task"
)

// AdoptRequest names existing work to make tasks of.
type AdoptRequest struct {
	// Text is a pull request's URL or number, or a branch. It is empty with All.
	Text string
	// All takes every open pull request of the user's.
	All bool
	// TakeOver makes the work the user's, whoever opened its pull request.
	TakeOver bool
	Where    lookup.Where
}

// StartRequest is a new task.
type StartRequest struct {
	// Text is an issue's URL or key, or else says what is to be done.
	Text string
	// Branch and Base are empty for the project's own choice. Base may also name a task to build on.
	Branch, Base task.Branch
	Where        lookup.Where
}
