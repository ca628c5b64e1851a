package machine

import (
	"io"

	"pablo/core/task"
)

// CheckLogs keeps the logs of failed checks, readable by the user alone.
type CheckLogs interface {
	// CreateCheckLog replaces any earlier copy. Past a cap it keeps the start and, once closed, the end.
	CreateCheckLog(id task.ID, failure task.FailureID) (io.WriteCloser, error)
	// OpenCheckLog returns ErrNotFound for one that has been pruned.
	OpenCheckLog(id task.ID, failure task.FailureID) (io.ReadCloser, error)
	// PruneCheckLogs deletes those that are old, or beyond a total size.
	PruneCheckLogs() error
}
