package rebase

import (
	"slices"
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

// Outdated reports whether a task wants another look before the schedule's next: because it has asked
// for one, or because its parent among the tasks has been rebased or merged since its last.
func Outdated(t task.Task, tasks []task.Task) bool {
	if t.Landing != nil || t.Sync.Due || t.Footing.Parent == 0 {
		return t.Landing == nil && t.Sync.Due
	}
	looked := t.Created
	if t.Sync.Report != nil {
		looked = t.Sync.Report.At
	}
	return slices.ContainsFunc(tasks, func(parent task.Task) bool {
		report := parent.Sync.Report
		return parent.ID == t.Footing.Parent &&
			(!parent.Open() && parent.Since.After(looked) || report != nil && report.Action == task.SyncRebased && report.At.After(looked))
	})
}

// Begun is the record of a sync that has yet to succeed. It is kept beforehand, so that neither a
// failure nor a crash is repeated at every poll.
func (s Settings) Begun(last task.Source, now time.Time) task.Source {
	last.RetryAt = now.Add(min(s.Every, firstRetry<<min(last.Failures, 4), longestRetry))
	last.Failures++
	return last
}
