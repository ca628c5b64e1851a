package query

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"pablo/core/cilog"
	"pablo/core/fault"
	"pablo/core/task"
)

// CheckLog is pablo's copy of a failed check's log, in steps.
func (q *Queries) CheckLog(id task.ID, failure task.FailureID) (cilog.Outline, error) {
	file, err := q.logs.OpenCheckLog(id, failure)
	if errors.Is(err, fault.ErrNotFound) {
		err = errors.New("pablo has deleted its copy of this log, as it does with old ones; follow the check's link")
	}
	if err != nil {
		return cilog.Outline{}, err
	}
	defer file.Close()
	var log strings.Builder
	if _, err := io.Copy(&log, file); err != nil {
		return cilog.Outline{}, fmt.Errorf("reading the copy of a check's log: %w", err)
	}
	return cilog.NewOutline(log.String()), nil
}
