package query

import (
	"time"

	"pablo/core/task"
)

// RunView is a run with what a list shows beside it.
type RunView struct {
	task.Run
	Project      task.Project
	Label, Title string
	// Resume is the line that reopens its session, if it has one.
	Resume string
}

// Duration is how long the run has been going, or went.
func (v RunView) Duration(now time.Time) time.Duration {
	switch {
	case v.Started.IsZero():
		return 0
	case v.Ended.IsZero():
		return now.Sub(v.Started)
	default:
		return v.Ended.Sub(v.Started)
	}
}

// RunFilter says which runs to list.
type RunFilter struct {
	Project task.Project
	Task    task.ID
	// Limit keeps only so many of the newest, where no task is named. Zero keeps all.
	Limit int
}
