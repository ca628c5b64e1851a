package lifecycle

import (
	"slices"

	"pablo/core/lists"
	"pablo/core/task"
)

// The forge refuses to re-run a job while its workflow run is still going, so the task stores the request as check ids.
// Once those checks have been replaced, by pablo or anyone else, the request is over.

func checkID(check task.Check) int64 { return check.ID }

// StillRunning reports whether a check's workflow run is still going, among a commit's checks.
func StillRunning(check task.Check, all []task.Check) bool {
	return check.ID != 0 && slices.ContainsFunc(task.LatestChecks(all), func(other task.Check) bool {
		return other.WorkflowRun == check.WorkflowRun && other.Running()
	})
}

// RerunLater keeps checks for a re-run when their workflow run has ended.
func (s *Step) RerunLater(checks []task.Check) {
	s.task.CI.Reruns = lists.Union(s.task.CI.Reruns, lists.Map(checks, checkID)...)
	s.task.Revision++ // a poll under way may not have seen them yet
}

// Reran forgets that checks were waiting for a re-run.
func (s *Step) Reran(checks []task.Check) {
	done := lists.Map(checks, checkID)
	s.task.CI.Reruns = lists.Filter(s.task.CI.Reruns, func(id int64) bool { return !slices.Contains(done, id) })
}

func (s TaskView) awaitsRerun(check task.Check) bool {
	return slices.Contains(s.task.CI.Reruns, check.ID)
}

func (s TaskView) waitingReruns() []task.Check {
	if len(s.task.CI.Reruns) == 0 || !s.task.HasOpenPR() {
		return nil
	}
	return lists.Filter(s.Checks().Broken(), s.awaitsRerun)
}

// DueReruns lists the waiting checks whose workflow run has ended.
func (s TaskView) DueReruns() []task.Check {
	return lists.Filter(s.waitingReruns(), func(check task.Check) bool { return !StillRunning(check, s.task.PR.Checks) })
}

func (s *Step) queueDueReruns() {
	if len(s.DueReruns()) > 0 && !s.pending(task.RerunWaiting) {
		s.queue(task.Action{Verb: task.RerunWaiting})
	}
}
