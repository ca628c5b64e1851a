package lifecycle

import (
	"slices"
	"time"

	"pablo/core/task"
)

// ChecksRunning reports whether CI is about to give its verdict on the user's own pull request. A status
// that waits for a person can be pending for days, so this holds for an hour at most.
func (s TaskView) ChecksRunning() bool {
	t := s.task
	if t.CI.Verdict != task.Pending || !t.Open() || !t.HasOpenPR() || t.OnlyWatched() || t.State == task.Waiting || s.Now.Sub(t.CI.PendingSince) > time.Hour {
		return false
	}
	unfinished := s.Checks().Unfinished
	return len(unfinished) == 0 || slices.ContainsFunc(unfinished, task.Check.Running)
}
