package lifecycle

import (
	"fmt"
	"slices"

	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
)

// BlockerKind is one sort of thing that keeps a pull request from being merged.
type BlockerKind string

// The kinds of blocker, in the order that they are listed in.
const (
	BlockedByDraft    BlockerKind = "draft"
	BlockedByConflict BlockerKind = "conflict"
	BlockedByBehind   BlockerKind = "behind"
	BlockedByCI       BlockerKind = "ci"
	BlockedByReview   BlockerKind = "review"
	BlockedByThreads  BlockerKind = "threads"
	BlockedByQA       BlockerKind = "qa"
	BlockedByUnpushed BlockerKind = "unpushed"
	BlockedByParent   BlockerKind = "parent"
	BlockedByHold     BlockerKind = "hold"
	BlockedByForge    BlockerKind = "forge"
)

// Blocker is one thing between a pull request and its merge.
type Blocker struct {
	Kind BlockerKind
	Text string
	// Yours is set if it will stay until the user does something, and no flag of its own tells them.
	Yours bool
}

// MergeBox is all that stands between a pull request and its merge, with at most one blocker of each kind.
type MergeBox struct {
	Blockers []Blocker
	// Automatic says how the forge is going to merge it by itself, if it is.
	Automatic string
}

// Ready reports whether nothing stands in the way.
func (b MergeBox) Ready() bool { return len(b.Blockers) == 0 }

// MergeBox is nil for a task with no open pull request.
func (s TaskView) MergeBox() *MergeBox {
	if s.task.IsReview() {
		return nil // the merge is the author's
	}
	if !s.task.Open() || !s.task.HasOpenPR() {
		return nil
	}
	var box MergeBox
	add := func(kind BlockerKind, found Blocker) {
		found.Kind = kind
		if found.Text != "" {
			box.Blockers = append(box.Blockers, found)
		}
	}
	pr := s.task.PR
	if pr.Draft {
		add(BlockedByDraft, blockerf("it is a draft"))
	}
	for _, flag := range s.conflictFlags() {
		add(BlockedByConflict, blockerf("it %s", flag.Text))
	}
	if pr.MergeState == task.MergeBehind && !s.showsOldHead() {
		add(BlockedByBehind, yourBlockerf("it must be up to date with %s; `pablo sync %d --apply` rebases it", pr.Base, s.task.ID))
	}
	add(BlockedByCI, s.ciBlocker())
	add(BlockedByReview, s.reviewBlocker())
	add(BlockedByThreads, s.threadsBlocker())
	explained := !box.Ready() // the blockers so far would explain a block by the forge
	add(BlockedByQA, s.qaBlocker())
	add(BlockedByUnpushed, s.unpushedBlocker())
	add(BlockedByParent, s.parentBlocker())
	if label, held := lists.Find(pr.Labels, s.Rules.Merge.holds); held {
		add(BlockedByHold, blockerf("it has the label `%s`", label))
	}
	switch {
	case pr.InMergeQueue:
		box.Automatic = "in the " + pr.Ref.Words().Queue
	case pr.AutoMerge:
		box.Automatic = "auto-merge is on"
	}
	if !explained && !pr.InMergeQueue {
		add(BlockedByForge, s.forgeBlocker())
	}
	return &box
}

func blockerf(format string, args ...any) Blocker { return Blocker{Text: fmt.Sprintf(format, args...)} }

func yourBlockerf(format string, args ...any) Blocker {
	return Blocker{Text: fmt.Sprintf(format, args...), Yours: true}
}

// countWithVerb is "1 commit is" or "2 commits are".
func countWithVerb(n int, noun, one, many string) string {
	if n == 1 {
		return english.Count(n, noun) + " " + one
	}
	return english.Count(n, noun) + " " + many
}

func (s TaskView) ciBlocker() Blocker {
	checks, missing := s.Checks(), s.missingChecks()
	// The forge goes on requiring a check that the user ignores.
	required := lists.Filter(checks.Ignored, func(check task.Check) bool {
		return check.State.Verdict() != task.Green && s.required(check)
	})
	failed := slices.Concat(checks.Failed, lists.Filter(required, func(check task.Check) bool { return check.State.Verdict() == task.Red }))
	cancelled, unapproved := checks.unfinishedAs(task.CheckCancelled), checks.unfinishedAs(task.CheckAwaitingApproval)
	switch {
	case s.showsOldHead():
		return blockerf("the forge does not show the last push yet")
	case len(failed) > 0 && len(s.waitingReruns()) >= len(failed):
		return blockerf("%s failed, and will be re-run", NameChecks(failed))
	case len(failed) > 0:
		return yourBlockerf("%s failed", NameChecks(failed))
	case s.hidden(task.PartChecks):
		return yourBlockerf("%s", mayNotRead(task.PartChecks))
	case len(cancelled) > 0:
		return yourBlockerf("%s cancelled; `pablo rerun %d` runs it again", NameChecks(cancelled), s.task.ID)
	case len(unapproved) > 0:
		return yourBlockerf("%s", describeUnapproved(unapproved))
	case len(checks.unfinishedAs(task.CheckManual)) > 0:
		return yourBlockerf("%s", describeManual(checks.unfinishedAs(task.CheckManual)))
	case len(checks.Unfinished)+len(required) > 0:
		unfinished := slices.Concat(checks.Unfinished, required)
		return Blocker{Text: "waiting for " + NameChecks(unfinished), Yours: s.stuck(unfinished)}
	case len(missing) > 0:
		return Blocker{Text: fmt.Sprintf("the required %s did not report", NameChecks(missing)), Yours: s.headAge() >= requiredCheckWait && !s.task.PR.Draft}
	case s.headAge() < s.Rules.CI.Settle:
		return blockerf("its last commit is new, and more checks may start")
	}
	return Blocker{}
}

func (s TaskView) reviewBlocker() Blocker {
	// On the forge, a request for changes from an earlier round stands until its author approves.
	objections := lists.Filter(s.forgeVerdicts(), func(review task.Review) bool {
		return review.State == task.ReviewChangesRequested && (s.counts(review) || s.baseRules().Approvals > 0)
	})
	reviews := s.Reviews()
	objections = lists.Union(objections, lists.Filter(reviews.Feedback, func(review task.Review) bool { return review.State == task.ReviewChangesRequested })...)
	switch lacking := max(reviews.Needed-len(reviews.Approvals), s.forgeLacks()); {
	case len(objections) > 0:
		return blockerf("%s", describeFeedback(objections))
	case s.hidden(task.PartReviews):
		return yourBlockerf("%s", mayNotRead(task.PartReviews))
	case lacking > 0 && len(reviews.Approvals) > 0:
		return blockerf("it needs %s", english.Count(lacking, "more approval"))
	case lacking > 0:
		return blockerf("it needs %s", english.Count(lacking, "approval"))
	}
	return Blocker{}
}

func (s TaskView) threadsBlocker() Blocker {
	if s.unreadSinceTakeOver() {
		return blockerf("the next poll reads its comments, now that it is yours")
	}
	if remarks := s.Unanswered(); len(remarks) > 0 {
		authors := lists.Distinct(lists.Map(remarks, func(remark task.Remark) string { return remark.Author.String() }))
		threads, noun := len(lists.Filter(remarks, func(remark task.Remark) bool { return remark.Place != "" })), "comment"
		if threads == len(remarks) {
			noun = "thread"
		}
		return blockerf("%s an answer, from %s", countWithVerb(len(remarks), noun, "needs", "need"), english.Some(authors))
	}
	if open := len(s.task.PR.OpenThreads); open > 0 && s.baseRules().Resolved {
		return yourBlockerf("%s not resolved", countWithVerb(open, "thread", "is", "are"))
	}
	return Blocker{}
}

func (s TaskView) qaBlocker() Blocker {
	_, passed := s.qaPassed()
	switch {
	case s.FailedQA():
		return blockerf("QA has failed it")
	case s.Rules.QA.Configured && !passed:
		return blockerf("QA has not passed it")
	}
	return Blocker{}
}

func (s TaskView) unpushedBlocker() Blocker {
	switch local := s.task.Local; {
	case local.Uncounted:
		return yourBlockerf("an agent's work is not pushed")
	case local.Unpushed > 0 && local.Tip != s.task.PR.Head:
		return yourBlockerf("%s not pushed", countWithVerb(local.Unpushed, "commit", "is", "are"))
	}
	return Blocker{}
}

func (s TaskView) parentBlocker() Blocker {
	switch parent, pr := s.task.Local.Parent, s.task.PR; {
	case parent.ID == 0 || parent.Branch != pr.Base:
	case !parent.Merged:
		return blockerf("it is stacked on %s, which has not merged", parent.Branch)
	case pr.Rules != nil: // the forge has kept the parent's branch, and would merge into that
		return yourBlockerf("its base is still %s, which has merged; `pablo sync %d --apply` moves it on", pr.Base, s.task.ID)
	}
	return Blocker{}
}

func (s TaskView) forgeBlocker() Blocker {
	switch pr := s.task.PR; {
	case pr.MergeState == task.MergeBlocked && pr.BlockedBy != "":
		return Blocker{Text: "the forge blocks it: " + pr.BlockedBy, Yours: !pr.AutoMerge}
	case pr.MergeState == task.MergeBlocked:
		return Blocker{Text: "the forge blocks it, by a rule that only its page shows", Yours: !pr.AutoMerge}
	case pr.MergeState == task.MergeUndecided:
		return blockerf("the forge has yet to say whether it can merge")
	case s.hidden(task.PartLabels):
		return yourBlockerf("%s", mayNotRead(task.PartLabels))
	}
	return Blocker{}
}
