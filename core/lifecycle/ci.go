package lifecycle

import (
	"fmt"
	"slices"
	"time"

	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
)

// requiredCheckWait is how long a required check that has not reported holds green back. Some never report on a draft.
const requiredCheckWait = 10 * time.Minute

// longestLag is how long a forge is taken to need, at most, to show a push.
const longestLag = 5 * time.Minute

// Checks are one commit's checks, sorted by what they mean. Superseded re-runs are gone.
type Checks struct {
	Failed, Unfinished, Passed, Ignored []task.Check
}

// Total is how many count towards the verdict.
func (c Checks) Total() int { return len(c.Failed) + len(c.Unfinished) + len(c.Passed) }

func (c Checks) unfinishedAs(state task.CheckState) []task.Check {
	return lists.Filter(c.Unfinished, func(check task.Check) bool { return check.State == state })
}

// Broken lists those that a re-run could mend.
func (c Checks) Broken() []task.Check {
	return slices.Concat(c.Failed, c.unfinishedAs(task.CheckCancelled))
}

// Sort applies the rules to a commit's checks. Every view does so for every task, so the lists share
// the memory of checks where they can: read them, and never edit them.
func (r CIRules) Sort(checks []task.Check) Checks {
	var sorted Checks
	checks = task.LatestChecks(checks)
	for i, check := range checks {
		list := &sorted.Unfinished
		switch verdict := check.State.Verdict(); {
		case r.ignores(check):
			list = &sorted.Ignored
		case verdict == task.Red:
			list = &sorted.Failed
		case verdict == task.Green:
			list = &sorted.Passed
		}
		if from := i - len(*list); from == i || &checks[from] == &(*list)[0] {
			*list = checks[from : i+1 : i+1]
		} else {
			*list = append(*list, check)
		}
	}
	return sorted
}

func (r CIRules) ignores(check task.Check) bool {
	return slices.ContainsFunc(r.IgnoreChecks, func(part string) bool {
		return containsText(check.Name, part) || containsText(check.Workflow, part)
	})
}

// Checks sorts the checks of the pull request's head.
func (s TaskView) Checks() Checks {
	if s.task.PR == nil || s.showsOldHead() {
		return Checks{}
	}
	return s.Rules.CI.Sort(s.task.PR.Checks)
}

// showsOldHead reports whether the forge still shows a head from before the last handover.
func (s TaskView) showsOldHead() bool { return slices.Contains(s.task.CI.Superseded, s.task.PR.Head) }

// KeepsOldHead reports whether it has done so for longer than it lags, so that the head may have been pushed back.
func (s TaskView) KeepsOldHead() bool {
	since := s.task.CI.PendingSince
	return s.showsOldHead() && !since.IsZero() && s.Now.Sub(since) > longestLag
}

func (s TaskView) verdict() task.Verdict {
	checks := s.Checks()
	switch {
	case len(checks.Failed) > 0:
		return task.Red
	case s.hidden(task.PartChecks):
		return task.Unknown
	case len(checks.Unfinished) > 0, s.showsOldHead(), s.task.PR.Mergeability == task.Conflicting, s.headAge() < s.Rules.CI.Settle, s.awaitsRequired():
		return task.Pending
	default:
		return task.Green
	}
}

func (s TaskView) hidden(part task.Part) bool { return slices.Contains(s.task.PR.Hidden, part) }

func (s TaskView) baseRules() task.BranchRules {
	if rules := s.task.PR.Rules; rules != nil {
		return *rules
	}
	return task.BranchRules{}
}

// missingChecks lists the required checks that have not reported on the head.
func (s TaskView) missingChecks() (missing []task.Check) {
	for _, name := range s.baseRules().Checks {
		if !slices.ContainsFunc(s.task.PR.Checks, func(check task.Check) bool { return check.Name == name }) {
			missing = append(missing, task.Check{Name: name})
		}
	}
	return missing
}

func (s TaskView) awaitsRequired() bool {
	return s.headAge() < requiredCheckWait && slices.ContainsFunc(s.missingChecks(), func(check task.Check) bool { return !s.Rules.CI.ignores(check) })
}

// headAge goes by the local clock alone. The forge's may differ from it, and a commit may have checks from
// before it had a pull request.
func (s TaskView) headAge() time.Duration {
	return max(0, earliest(s.asked, s.Now).Sub(s.task.CI.FirstSeen))
}

// backdateHead works out from the forge's dates how old an adopted commit is, so that it need not wait for ci.settle again.
func (s *Step) backdateHead() {
	var first time.Time
	last := s.task.PR.Updated
	for _, check := range s.task.PR.Checks {
		first, last = earliest(first, check.Started), latest(last, check.Started, check.Ended)
	}
	if !first.IsZero() {
		s.task.CI.FirstSeen = s.Now.Add(-last.Sub(first))
		s.judgeCI()
	}
}

// judgeCI brings the stored verdict up to date with the stored pull request.
func (s *Step) judgeCI() {
	watch, head := &s.task.CI, s.task.PR.Head
	if watch.Head != head {
		watch.Head, watch.FirstSeen, watch.PendingSince = head, s.Now, time.Time{}
	}
	if !s.showsOldHead() && earliest(s.asked, s.Now).Sub(watch.WentBack) > longestLag {
		watch.Superseded, watch.WentBack = nil, time.Time{}
	}
	if len(watch.Reruns) > 0 && !s.hidden(task.PartChecks) {
		watch.Reruns = lists.Map(s.waitingReruns(), checkID)
	}
	s.forgetPastFailures()
	watch.FirstSeen = earliest(watch.FirstSeen, s.Now) // the clock may have been set back
	watch.Verdict = s.verdict()
	if watch.Verdict == task.Pending {
		watch.PendingSince = earliest(watch.PendingSince, s.Now)
	} else {
		watch.PendingSince = time.Time{}
	}
}

func (s TaskView) ciRed() (task.Cause, bool) {
	failed := s.Checks().Failed
	if !slices.ContainsFunc(failed, func(check task.Check) bool { return !s.awaitsRerun(check) }) {
		return task.Cause{}, false
	}
	head := s.task.PR.Head
	return task.Cause{
		Why: fmt.Sprintf("%s failed on %s", NameChecks(failed), head.Short()),
		Evidence: lists.Map(failed, func(check task.Check) task.Evidence {
			return task.Evidence(fmt.Sprintf("check:%s:%s/%s", head, check.Workflow, check.Name))
		}),
	}, true
}

func (s TaskView) ciGreen() (task.Cause, bool) {
	if s.task.PR == nil || s.verdict() != task.Green {
		return task.Cause{}, false
	}
	checks, head := s.Checks(), s.task.PR.Head.Short()
	why := fmt.Sprintf("all %d checks passed on %s", len(checks.Passed), head)
	switch len(checks.Passed) {
	case 0:
		why = "there are no checks to wait for on " + head
	case 1:
		why = fmt.Sprintf("%s passed on %s", NameChecks(checks.Passed), head)
	}
	if len(checks.Ignored) > 0 {
		why += fmt.Sprintf(" (%d ignored)", len(checks.Ignored))
	}
	if missing := s.missingChecks(); len(missing) > 0 {
		why += fmt.Sprintf("; the required %s did not report", NameChecks(missing))
	}
	return task.Cause{Why: why, Green: true}, true
}

// AlsoFailsIn reports whether each check that fails on the pull request also fails in another list, such as its base's.
func (s TaskView) AlsoFailsIn(others []task.Check) bool {
	failed := s.Checks().Failed
	return len(failed) > 0 && !slices.ContainsFunc(failed, func(check task.Check) bool { return s.Rules.CI.VerdictIn(others, check) != task.Red })
}

// NameChecks is "check `unit`" or "checks `unit` and `lint`".
func NameChecks(checks []task.Check) string {
	names := lists.Distinct(lists.Map(checks, func(check task.Check) string { return "`" + check.Name + "`" }))
	if len(names) == 1 {
		return "check " + names[0]
	}
	return "checks " + english.Some(names)
}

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
