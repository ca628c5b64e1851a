package rebase

import (
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

const (
	firstRetry   = 10 * time.Minute
	longestRetry = 2 * time.Hour
)

// Resting reports whether a project's last scheduled sync failed, or never ended, too lately for another.
func (s Settings) Resting(last task.Source, now time.Time) bool {
	return !lifecycle.Due(last.RetryAt, now)
}

// Due reports whether it is time for a project's scheduled sync. A time in the future means that the clock was set back.
func (s Settings) Due(last task.Source, now time.Time) bool {
	age := now.Sub(last.Answered)
	return s.Every > 0 && !s.Resting(last, now) && (age >= s.Every || age < 0)
}

// Begun is the record of a sync that has yet to succeed. It is kept beforehand, so that neither a
// failure nor a crash is repeated at every poll.
func (s Settings) Begun(last task.Source, now time.Time) task.Source {
	last.RetryAt = now.Add(min(s.Every, firstRetry<<min(last.Failures, 4), longestRetry))
	last.Failures++
	return last
}
