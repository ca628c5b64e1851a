package engine

import (
	"context"

	"pablo/core/cilog"
	"pablo/core/task"
)

// CheckLog reads pablo's copy of a failed check's log. The last good settings will do.
func (e *Engine) CheckLog(_ context.Context, id task.ID, failure task.FailureID) (cilog.Outline, error) {
	c, _ := e.open()
	return c.queries.CheckLog(id, failure)
}
