package lifecycle

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
)

// Flags lists what calls for the user's attention and has not been dismissed, most pressing first.
func (s TaskView) Flags() []task.Flag {
	flags := slices.Concat(s.effectFlags(), s.questionFlags(), s.sessionFlags(), s.landingFlags(), s.asideFlags(), s.runFlags(), s.closedFlags())
	if _, known := s.Rules.Table.Row(s.task.State); !known {
		flags = append(flags, flagf(task.FlagUnknownState, string(s.task.State), "the state %s is no longer in the table; `pablo move` the task", s.task.State))
	}
	if pr := s.task.PR; s.task.Open() && pr != nil && pr.State == task.PullClosed {
		flags = append(flags, flagf(task.FlagPullClosed, fmt.Sprint(pr.Ref, pr.Ended.Unix()),
			"%s was closed without a merge; reopen it, `pablo draft` a new one, or `pablo close` the task", pr.Ref))
	}
	switch {
	case s.task.OnlyWatched():
		flags = slices.Concat(flags, s.newCommitFlags(), s.remarkFlags())
	case s.task.Open() && s.task.HasOpenPR():
		flags = slices.Concat(flags, s.conflictFlags(), s.ejectionFlags(), s.ciFlags(), s.heldDraftFlags(), s.qaFlags(), s.remarkFlags(), s.reviewFlags(), s.mergeFlags())
	default:
		flags = append(flags, s.conflictFlags()...)
	}
	return lists.Filter(flags, func(flag task.Flag) bool { return !s.dismissed(flag) })
}

// YourTurn reports whether the task waits for its owner.
func (s TaskView) YourTurn() bool {
	return s.task.State != task.Waiting && (s.StateIsYourTurn() || len(s.Flags()) > 0)
}

// StateIsYourTurn reports whether the state alone makes it the user's turn.
func (s TaskView) StateIsYourTurn() bool {
	return s.row().YourTurn && s.task.Open() && (s.task.IsReview() || !s.task.OnlyWatched())
}

func flagf(kind task.FlagKind, evidence, format string, args ...any) task.Flag {
	return task.Flag{Kind: kind, Evidence: task.Evidence(string(kind) + ":" + evidence), Text: fmt.Sprintf(format, args...)}
}

func (s TaskView) effectFlags() []task.Flag {
	var flags []task.Flag
	for _, effect := range s.task.Effects {
		id, what := fmt.Sprint(effect.Action, effect.Entry), s.Describe(effect)
		switch {
		case effect.Consent == task.ConsentAsked:
			flags = append(flags, flagf(task.FlagConsent, id, "may pablo %s? `pablo approve` or `pablo deny`", what))
		case effect.Consent == task.ConsentNever:
			flags = append(flags, flagf(task.FlagHeld, id, "it is for you to %s", what))
		case effect.Error != "":
			flags = append(flags, flagf(task.FlagEffectFailed, id, "could not %s: %s", what, effect.Error))
		}
	}
	return flags
}

func (s TaskView) runFlags() []task.Flag {
	return lists.Map(s.task.FailedRuns, func(run task.RunSummary) task.Flag {
		return flagf(task.FlagRunFailed, strconv.Itoa(int(run.ID)), "%s %s: %s (`pablo logs %d`)", run.Name, run.Status, run.Error, run.ID)
	})
}

func (s TaskView) closedFlags() []task.Flag {
	ending := s.task.Ending
	if ending == nil {
		return nil
	}
	var flags []task.Flag
	if ending.Kept != "" {
		flags = append(flags, flagf(task.FlagWorkKept, "", "kept %s", ending.Kept))
	}
	if ending.Merged && !s.task.OnlyWatched() {
		merged := s.task.PR.Ended
		failures := lists.Filter(s.qaFailures(merged, true), func(signal qaSignal) bool { return signal.At.Sub(merged) <= WatchAfterMerge })
		flags = append(flags, qaFailureFlags("after the merge", failures)...)
	}
	return flags
}

func qaFailureFlags(when string, failures []qaSignal) []task.Flag {
	if len(failures) == 0 {
		return nil
	}
	return []task.Flag{flagf(task.FlagQAFailed, fmt.Sprint(lists.Map(failures, qaSignal.evidence)), "QA failed %s: %s", when, describeQASignals(failures))}
}

func mayNotRead(part task.Part) string {
	return "pablo may not read its " + string(part) + "; `pablo doctor` says why"
}

func (s TaskView) ciFlags() []task.Flag {
	t := s.task
	if s.hidden(task.PartChecks) && t.State == task.Draft {
		return []task.Flag{flagf(task.FlagCIStuck, "hidden"+string(t.PR.Head), "%s, and `pablo ready` goes on without them", mayNotRead(task.PartChecks))}
	}
	if t.CI.Verdict != task.Pending || !s.checksFor(CIGreen) && !s.checksFor(CIRed) {
		return nil
	}
	checks := s.Checks()
	unfinished, unapproved, manual := checks.Unfinished, checks.unfinishedAs(task.CheckAwaitingApproval), checks.unfinishedAs(task.CheckManual)
	cancelled := lists.Filter(checks.unfinishedAs(task.CheckCancelled), func(check task.Check) bool { return !s.awaitsRerun(check) })
	id := func(checks []task.Check) string {
		return fmt.Sprint(t.PR.Head, lists.Map(checks, func(check task.Check) string { return fmt.Sprint(check.Name, check.ID) }))
	}
	switch stuck := s.stuck(unfinished); {
	case len(unapproved) > 0:
		return []task.Flag{flagf(task.FlagCIStuck, id(unapproved), "%s", describeUnapproved(unapproved))}
	case len(manual) > 0:
		return []task.Flag{flagf(task.FlagCIStuck, id(manual), "%s; start it, or set %s", describeManual(manual), s.ignoreLine(manual))}
	case len(cancelled) > 0:
		return []task.Flag{flagf(task.FlagCIStuck, id(cancelled), "%s cancelled; `pablo rerun`, or set %s", NameChecks(cancelled), s.ignoreLine(cancelled))}
	case stuck && len(unfinished) > 0:
		return []task.Flag{flagf(task.FlagCIStuck, id(unfinished), "%s pending for over %s; if that is normal, set %s",
			NameChecks(unfinished), english.Duration(s.Rules.CI.StuckAfter), s.ignoreLine(unfinished))}
	case stuck && s.showsOldHead():
		return []task.Flag{flagf(task.FlagCIStuck, id(nil), "the forge still shows %s, from before the last push; `pablo draft` pushes again", t.PR.Head.Short())}
	}
	return nil
}

func describeUnapproved(runs []task.Check) string {
	return fmt.Sprintf("a maintainer must approve %s before it runs", english.Some(lists.Map(runs, func(run task.Check) string { return "`" + run.Name + "`" })))
}

func describeManual(jobs []task.Check) string {
	return "the pipeline waits for somebody to start the manual " + NameChecks(jobs)
}

// stuck reports whether CI has been pending for ci.stuck_after. It counts from a check's own start, so that one
// adopted after days is flagged at once. If the forge's clock differs, the only harm is an early flag.
func (s TaskView) stuck(unfinished []task.Check) bool {
	since := s.task.CI.PendingSince
	for _, check := range unfinished {
		since = earliest(since, check.Started)
	}
	return s.Rules.CI.StuckAfter > 0 && !since.IsZero() && s.Now.Sub(since) >= s.Rules.CI.StuckAfter
}

func (s TaskView) ignoreLine(checks []task.Check) string {
	names := lists.Union(s.Rules.CI.IgnoreChecks, lists.Map(checks, func(check task.Check) string { return check.Name })...)
	return fmt.Sprintf("ci.ignore_checks = [%s]", strings.Join(lists.Map(names, strconv.Quote), ", "))
}

func (s TaskView) heldDraftFlags() []task.Flag {
	t := s.task
	var stalled bool
	switch {
	case t.State == task.Waiting, s.row().YourTurn:
	case t.State == task.Draft, s.pending(task.MarkReady):
		stalled = t.Held && t.CI.Verdict == task.Green
	default: // nobody reviews or tests a draft
		stalled = t.PR.Draft && (t.Held || s.awaitsReview() || t.State == task.NeedsTesting)
	}
	if !stalled {
		return nil
	}
	return []task.Flag{flagf(task.FlagHeld, string(t.PR.Head), "%s is held as a draft; `pablo ready` marks it ready", t.PR.Ref)}
}

func (s TaskView) reviewFlags() []task.Flag {
	if !s.InReviewQueue() || s.Rules.Review.NudgeAfter <= 0 {
		return nil
	}
	since := latest(s.task.PR.Created, s.task.PR.ReadyAt, s.task.Round.Began)
	if round := s.roundReviews(); len(round) > 0 {
		since = latest(since, round[len(round)-1].At)
	}
	since = latest(since, lists.Map(s.task.PR.Reviews, func(review task.Review) time.Time { return review.ApprovedUntil })...)
	if !s.overdue(since) {
		return nil
	}
	return []task.Flag{flagf(task.FlagNoReview, strconv.FormatInt(since.Unix(), 10), "no review for over %s", english.Duration(s.Rules.Review.NudgeAfter))}
}

func (s TaskView) qaFlags() []task.Flag {
	var flags []task.Flag
	if s.checksFor(QAFailed) {
		when := "before the task was adopted"
		if s.task.QA.Guessed {
			when = "just before or after this round began"
		}
		flags = qaFailureFlags(when, s.qaFailedBeforeAdoption())
	}
	if late := s.lateFeedback(); len(late) > 0 {
		flags = append(flags, flagf(task.FlagLateFeedback, fmt.Sprint(lists.Map(late, reviewEvidence)), "new feedback: %s", describeFeedback(late)))
	}
	return flags
}

// mergeFlags tell of an approved task that it is ready to merge, or what the user must do before it is.
func (s TaskView) mergeFlags() (flags []task.Flag) {
	t := s.task
	// A team's own states, such as one for staging, may come after the approval too.
	approved := t.State == task.NeedsTesting || !slices.Contains(builtInStates, t.State) && s.Reviews().Approved()
	if !approved || t.PR.Draft {
		return nil
	}
	box := s.MergeBox()
	for _, blocker := range box.Blockers {
		if blocker.Yours {
			flags = append(flags, flagf(task.FlagMergeBlocked, fmt.Sprint(blocker.Kind, t.PR.Head, blocker.Text), "cannot merge yet: %s", blocker.Text))
		}
	}
	if !box.Ready() || box.Automatic != "" || t.PR.Ejection != nil || t.State != task.NeedsTesting {
		return flags
	}
	if pass, passed := s.qaPassed(); passed {
		return []task.Flag{flagf(task.FlagReadyToMerge, string(pass.evidence()), "ready to merge: %s", pass)}
	}
	return []task.Flag{flagf(task.FlagReadyToMerge, strconv.FormatInt(t.QA.Baseline.Unix(), 10), "ready to merge")}
}

// overdue reports whether review.nudge_after has passed, weekends not counted.
func (s TaskView) overdue(since time.Time) bool {
	var worked time.Duration
	for at := since.In(s.Now.Location()); at.Before(s.Now) && worked < s.Rules.Review.NudgeAfter; {
		year, month, day := at.Date()
		// Where clocks change at midnight, the next midnight may not exist.
		next := latest(time.Date(year, month, day+1, 0, 0, 0, 0, at.Location()), at.Add(time.Minute))
		if weekday := at.Weekday(); weekday != time.Saturday && weekday != time.Sunday {
			worked += earliest(next, s.Now).Sub(at)
		}
		at = next
	}
	return worked >= s.Rules.Review.NudgeAfter
}
