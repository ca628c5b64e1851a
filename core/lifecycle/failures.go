package lifecycle

import (
	"slices"
	"strings"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

const (
	// causeWait is how long the alert for a red check waits for its cause.
	causeWait = time.Minute
	// mostLogAttempts are spread over half an hour, so that what cannot be had does not cost requests for ever.
	mostLogAttempts = 7
)

// FailedCheck is a check that has failed, with what pablo has found out about it. That is zero until its log has been read.
type FailedCheck struct {
	task.Check
	Failure task.Failure
}

// FailedChecks lists the checks that fail on the pull request's head.
func (s TaskView) FailedChecks() []FailedCheck {
	return s.Checks().WithFailures(s.task)
}

// WithFailures joins the failed checks with what the task has stored about them.
func (c Checks) WithFailures(t task.Task) []FailedCheck {
	return lists.Map(c.Failed, func(check task.Check) FailedCheck {
		id, failed := check.FailureID(t.PR.Head), FailedCheck{Check: check}
		if i := slices.IndexFunc(t.CI.Failures, func(f task.Failure) bool { return f.ID == id }); i >= 0 {
			failed.Failure = t.CI.Failures[i]
		}
		return failed
	})
}

// Remarks say why the branch may not be to blame.
func (f FailedCheck) Remarks(base task.Branch) (remarks []string) {
	if f.Failure.Base == task.Red {
		remarks = append(remarks, "also fails on "+string(base))
	}
	if flaky := f.Failure.Flakes.String(); flaky != "" {
		remarks = append(remarks, flaky)
	}
	return remarks
}

// Unexplained lists the failed checks that are due to be looked at: new ones, and those whose log or base was not ready.
func (s TaskView) Unexplained() []FailedCheck {
	if s.task.CI.Verdict != task.Red || !s.task.Open() || !s.task.HasOpenPR() {
		return nil
	}
	return lists.Filter(s.FailedChecks(), func(f FailedCheck) bool {
		unsettled := f.Failure.Error != "" || f.Failure.Base == task.Pending
		return f.Failure.ID == "" || unsettled && f.Failure.Attempts < mostLogAttempts && Due(f.Failure.RetryAt, s.Now)
	})
}

// WithoutLogs lists the failed checks of whose logs there is no copy.
func (s TaskView) WithoutLogs() []FailedCheck {
	return lists.Filter(s.FailedChecks(), func(f FailedCheck) bool { return !f.Failure.HasLog })
}

// HasUnreadFailures reports whether a failed check has yet to be looked at for the first time.
func (s TaskView) HasUnreadFailures() bool {
	return slices.ContainsFunc(s.Unexplained(), func(f FailedCheck) bool { return f.Failure.ID == "" })
}

// Explain stores what has been found out about failed checks. Those that have been replaced meanwhile are dropped.
func (s *Step) Explain(found []task.Failure) {
	replaced := func(old task.Failure) bool {
		return slices.ContainsFunc(found, func(f task.Failure) bool { return f.ID == old.ID })
	}
	s.task.CI.Failures = append(slices.DeleteFunc(slices.Clone(s.task.CI.Failures), replaced), found...)
	s.forgetPastFailures()
}

func (s *Step) forgetPastFailures() {
	if len(s.task.CI.Failures) == 0 || s.task.PR != nil && s.hidden(task.PartChecks) {
		return
	}
	current := s.FailedChecks()
	s.task.CI.Failures = lists.Filter(s.task.CI.Failures, func(f task.Failure) bool {
		return slices.ContainsFunc(current, func(check FailedCheck) bool { return check.Failure.ID == f.ID })
	})
}

// movedByChecks reports whether a red check has brought the task to its state.
func (s TaskView) movedByChecks() bool {
	return slices.ContainsFunc(s.task.Cause.Evidence, func(e task.Evidence) bool { return strings.HasPrefix(string(e), "check:") })
}

// AwaitsCause reports whether the news of a red check is being held back, so that it can come with its cause.
func (s TaskView) AwaitsCause() bool {
	waited := s.Now.Sub(s.task.Since)
	return waited >= 0 && waited < causeWait && s.movedByChecks() && s.HasUnreadFailures()
}

// News is why the task is in its state, for an alert. For a red check it goes on with the cause.
func (s TaskView) News() string {
	failed := s.FailedChecks()
	if !s.movedByChecks() || len(failed) == 0 {
		return s.task.Cause.Why
	}
	first := failed[max(0, slices.IndexFunc(failed, func(f FailedCheck) bool { return f.Failure.Cause != "" }))]
	lines := append([]string{first.Failure.Cause}, first.Remarks(s.task.Base)...)
	detail := strings.TrimSpace(strings.Join(lines, "\n"))
	if detail != "" && len(failed) > 1 {
		detail = first.Name + ": " + detail
	}
	return strings.TrimSpace(s.task.Cause.Why + "\n" + detail)
}

// VerdictIn is how a check stands in another list, such as its base's. The event is left out, since a base branch runs on push.
func (r CIRules) VerdictIn(others []task.Check, check task.Check) task.Verdict {
	sorted := r.Sort(others)
	has := func(list []task.Check) bool {
		return slices.ContainsFunc(list, func(other task.Check) bool { return other.Name == check.Name && other.Workflow == check.Workflow })
	}
	switch {
	case has(sorted.Failed):
		return task.Red
	case has(sorted.Unfinished):
		return task.Pending
	case has(lists.Filter(sorted.Passed, func(other task.Check) bool { return other.State == task.CheckSuccess })):
		return task.Green
	}
	return task.Unknown
}
