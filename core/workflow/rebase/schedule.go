package rebase

import (
	"maps"
	"slices"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
)

const (
	firstRetry   = 10 * time.Minute
	longestRetry = 2 * time.Hour
	// fetchTimeout is how long a sync that nobody has asked for waits for a remote.
	fetchTimeout = 45 * time.Second
)

// Resting reports whether a project's last scheduled sync failed, or never ended, too lately for another.
func (s Settings) Resting(last task.Source, now time.Time) bool {
	return !lifecycle.DueAfter(last.FailedAt, last.RetryAt, now)
}

// Due reports whether it is time for a project's scheduled sync. A time in the future means that the clock was set back.
func (s Settings) Due(last task.Source, now time.Time) bool {
	age := now.Sub(last.Answered)
	return s.Every > 0 && !s.Resting(last, now) && (age >= s.Every || age < 0)
}

// Outdated reports whether a task wants another look before the schedule's next: because it has asked
// for one, or because its parent among the tasks has been rebased or merged since its last.
func Outdated(t task.Task, tasks []task.Task) bool {
	if t.Landing != nil || t.Sync.Due || t.ForkPoint.Parent == 0 {
		return t.Landing == nil && t.Sync.Due
	}
	looked := t.Created
	if t.Sync.Report != nil {
		looked = t.Sync.Report.At
	}
	return slices.ContainsFunc(tasks, func(parent task.Task) bool {
		report := parent.Sync.Report
		return parent.ID == t.ForkPoint.Parent &&
			(!parent.Open() && parent.Since.After(looked) || report != nil && report.Action == task.SyncRebased && report.At.After(looked))
	})
}

// Begun is the record of a sync that has yet to succeed. It is kept beforehand, so that neither a
// failure nor a crash is repeated at every poll.
func (s Settings) Begun(last task.Source, now time.Time) task.Source {
	last.FailedAt, last.RetryAt = now, now.Add(min(s.Every, firstRetry<<min(last.Failures, 4), longestRetry))
	last.Failures++
	return last
}

// Scheduled is the sync that nobody has asked for.
func Scheduled(apply bool) Syncer {
	return Syncer{Cause: task.Cause{By: task.ByPoller, Why: "the scheduled sync"}, Apply: apply, Patience: fetchTimeout}
}

// Syncable reports whether a sync takes a task without its being named.
func Syncable(t task.Task) bool { return t.Open() && t.State != task.Waiting && !t.IsReview() }

// Agenda is what the schedule has to do now. The zero value is empty.
type Agenda struct {
	// whole has the projects with work, and says whether that is all of their tasks.
	whole    map[task.Project]bool
	outdated []task.ID
}

// Consider adds one of the tasks if its project's sync is due, or it is outdated. last is that project's record.
func (a *Agenda) Consider(t task.Task, tasks []task.Task, settings Settings, last task.Source, now time.Time) {
	if a.whole == nil {
		a.whole = map[task.Project]bool{}
	}
	switch {
	case !Syncable(t):
	case settings.Due(last, now):
		a.whole[t.Project] = true
	case settings.Every > 0 && !settings.Resting(last, now) && Outdated(t, tasks):
		a.whole[t.Project], a.outdated = false, append(a.outdated, t.ID)
	}
}

// Projects lists those with work, by name.
func (a Agenda) Projects() []task.Project { return slices.Sorted(maps.Keys(a.whole)) }

// Has reports whether a task is to be synced.
func (a Agenda) Has(t task.Task) bool {
	return Syncable(t) && (a.whole[t.Project] || slices.Contains(a.outdated, t.ID))
}

// Ended is a project's record after its sync. Only a sync of all its tasks starts the interval anew.
func (a Agenda) Ended(project task.Project, last task.Source, failure error, now time.Time) task.Source {
	switch {
	case failure != nil:
		last.Error = text.Brief(failure.Error())
		return last
	case a.whole[project]:
		return task.Source{Answered: now}
	}
	return task.Source{Answered: last.Answered}
}

// WaitsToGoOn reports whether an answer or a crash has left a task's landing or sync ready to be taken up.
func WaitsToGoOn(s lifecycle.TaskView) bool {
	question, _ := s.Question(task.TopicSync)
	return workflow.Unfinished(s) || question.Consent == task.ConsentGiven && lifecycle.BackedOff(question.Attempts, question.RetryAt, s.Now)
}

// KnownTips are the commits that a task's conflict or question is about, so that a branch at any other has
// overtaken it. They are nil where there is nothing to overtake.
func KnownTips(s lifecycle.TaskView) []task.SHA {
	switch t := s.Task(); {
	case t.Landing != nil:
		return []task.SHA{t.Landing.From, t.Landing.To}
	case t.Sync.Report != nil && (t.Sync.Conflicts() || s.Asking()):
		return []task.SHA{t.Sync.Report.Local, t.Sync.Report.Tip}
	}
	return nil
}
