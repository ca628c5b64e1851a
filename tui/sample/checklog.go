package sample

import (
	"context"

	"pablo/core/cilog"
	"pablo/core/fault"
	"pablo/core/task"
)

// CheckLog is a log that holds the failure's cause and no more.
func (w *World) CheckLog(_ context.Context, id task.ID, failure task.FailureID) (cilog.Outline, error) {
	for _, f := range w.Task(id).CI.Failures {
		if f.ID == failure {
			return cilog.NewOutline(f.Cause), nil
		}
	}
	return cilog.Outline{}, fault.ErrNotFound
}
