package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
)

// SeePush records that a push has replaced the remote branch's tip. Replies that still show the old tip are ignored from now on.
func (s *Step) SeePush(old, pushed task.SHA) {
	t := &s.task
	t.Revision++
	if t.PR == nil {
		return
	}
	s.supersede(pushed, old, t.PR.Head)
	pr := *t.PR
	pr.Mergeability, pr.Fingerprint = task.MergeUnknown, ""
	t.PR, t.CI.Verdict = &pr, task.Unknown
}

// supersede lists the heads that a lagging forge may still show after a push.
func (s *Step) supersede(pushed task.SHA, earlier ...task.SHA) {
	watch := &s.task.CI
	if slices.Contains(watch.Superseded, pushed) {
		watch.WentBack = s.Now
	}
	watch.PendingSince = time.Time{}
	watch.Superseded = lists.Filter(lists.Union(watch.Superseded, earlier...), func(sha task.SHA) bool { return sha != pushed })
}

// seeBranch notices what a fresh observation of the pull request means for earlier questions, alerts and conflicts.
func (s *Step) seeBranch(pr task.PullRequest) {
	t := &s.task
	retargeted := t.Base != "" && t.Base != pr.Base
	if retargeted {
		t.ForkPoint.Base, t.Sync.Due = cmp.Or(t.ForkPoint.Base, t.Base), true
	}
	known := t.PR
	if known == nil {
		return
	}
	if known.Head != pr.Head {
		s.forgetReadyToMerge()
	}
	if known.Head != pr.Head && !s.showsOldHead() || retargeted {
		s.withdrawQuestions()
	}
	moved := known.Head != pr.Head && t.Sync.Report != nil && t.Sync.Report.Tip != pr.Head
	if moved || retargeted || known.Mergeability == task.Conflicting && pr.Mergeability == task.Mergeable {
		s.RecheckConflict()
	}
}

// RecheckConflict drops a conflict whose cause may be gone, and asks for another look.
func (s *Step) RecheckConflict() {
	if s.task.Sync.Conflicts() {
		s.task.Sync.Report, s.task.Sync.Due = nil, true
		s.forgetResolver()
	}
}

// SeeComparison records a sync's report, and what the branch was seen to rest on.
func (s *Step) SeeComparison(report task.SyncReport, forkPoint task.ForkPoint) {
	t := &s.task
	if forkPoint.Commit != "" {
		t.ForkPoint = forkPoint
		if !t.HasOpenPR() {
			t.Base = forkPoint.Base
		}
	}
	if report.Standing == "" && t.Sync.Conflicts() && !t.OnlyWatched() { // not looking does not make it go away
		report = *t.Sync.Report
	}
	s.SeeSync(report)
}

// SeeSync keeps a sync's report, and notes a conflict that is new.
func (s *Step) SeeSync(report task.SyncReport) {
	sync := &s.task.Sync
	switch {
	case report.Standing == task.InConflict && !sync.Conflicts():
		s.Notef("found that %s %s", report.Tip.Short(), describeConflict(report))
	case report.Standing == task.UpToDate:
		s.Withdraw(task.TopicSync)
		s.forgetResolver()
	}
	report.At = s.Now
	sync.Report, sync.Due = &report, false
}

func (s *Step) forgetResolver() {
	s.task.FailedRuns = lists.Filter(s.task.FailedRuns, func(run task.RunSummary) bool { return run.Name != task.Resolver })
}

func describeConflict(report task.SyncReport) string {
	if len(report.Files) == 0 {
		return "conflicts with " + string(report.Base)
	}
	return "conflicts with " + string(report.Base) + " in " + english.Some(report.Files)
}

// conflictFlags gives one flag, whether the forge has found the conflict, or a sync, or both.
func (s TaskView) conflictFlags() []task.Flag {
	t := s.task
	if !t.Open() || t.PR != nil && !t.HasOpenPR() {
		return nil
	}
	var report task.SyncReport
	if t.Sync.Conflicts() {
		report = *t.Sync.Report
	} else if _, conflicts := s.conflicting(); conflicts {
		report.Base = t.PR.Base
	} else {
		return nil
	}
	if t.PR != nil {
		report.Tip = t.PR.Head
	}
	return []task.Flag{flagf(task.FlagConflict, string(report.Tip), "%s", describeConflict(report))}
}

func (s TaskView) landingFlags() []task.Flag {
	t := s.task
	switch report := t.Sync.Report; {
	case !t.Open():
	case t.Landing != nil && t.Landing.Error != "":
		return []task.Flag{flagf(task.FlagEffectFailed, string(t.Landing.To), "could not finish moving %s to %s: %s", t.Branch, t.Landing.To.Short(), t.Landing.Error)}
	case report != nil && report.Action == task.SyncFailed && report.Standing != "":
		return []task.Flag{flagf(task.FlagEffectFailed, "sync"+string(report.Tip), "could not sync: %s", report.Why)}
	}
	return nil
}

// SyncAgain has the next poll sync the task, without waiting for the schedule.
func (s *Step) SyncAgain() { s.task.Sync.Due = true }
