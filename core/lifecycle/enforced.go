package lifecycle

import (
	"slices"

	"pablo/core/lists"
	"pablo/core/task"
)

// Enforced is a blocker with who insists on it. Both may: the forge on one check, and pablo on another.
type Enforced struct {
	Blocker
	// ByForge is set if the forge would refuse the merge for it, so that nothing passes it.
	ByForge bool
	// ByPablo is set if the forge would merge with some of it standing.
	ByPablo bool
	// Awaited is set if the forge's auto-merge waits for the forge's share of it.
	Awaited bool
	// OnlyByAuto is set if the forge would merge with it standing, but its auto-merge waits for all of it.
	OnlyByAuto bool
}

// IgnorableKinds are those that can be pablo's own.
func IgnorableKinds() []BlockerKind {
	return []BlockerKind{BlockedByCI, BlockedByReview, BlockedByThreads, BlockedByQA, BlockedByUnpushed, BlockedByParent, BlockedByHold}
}

// EnforcedBlockers lists what stands in the way of a merge once the stored facts have had their effect, which they
// may not have had on a task that is parked or has yet to be polled. It changes the step, which is not to be recorded.
func (s *Step) EnforcedBlockers(issueKnown bool) []Enforced {
	if s.task.Parked != nil {
		_ = s.Resume() // it is open and parked, so nothing can refuse
	}
	s.Advance(&Pass{IssueKnown: issueKnown})
	blockers := lists.Map(s.MergeBox().Blockers, s.enforce)
	has := func(kind BlockerKind) bool {
		return slices.ContainsFunc(blockers, func(b Enforced) bool { return b.Kind == kind })
	}
	add := func(kind BlockerKind, blocker Blocker) {
		blocker.Kind = kind
		if blocker.Text != "" && !has(kind) {
			blockers = append(blockers, s.enforce(blocker))
		}
	}
	if !issueKnown && s.task.Issue != nil && s.Rules.QA.Configured {
		add(BlockedByQA, blockerf("pablo could not read %s, where QA may have failed it", s.task.Label()))
	}
	if s.hidden(task.PartLabels) {
		add(BlockedByHold, yourBlockerf("%s", mayNotRead(task.PartLabels)))
	}
	// The merge box takes any of the first kinds to explain the forge's block, but passing one of pablo's own leaves that.
	if s.forgeObjects() && !slices.ContainsFunc(blockers, func(b Enforced) bool { return b.ByForge }) {
		add(BlockedByForge, s.forgeBlocker())
	}
	return lists.Filter(blockers, func(b Enforced) bool { return b.ByForge || b.ByPablo })
}

func (s TaskView) forgeObjects() bool {
	return s.task.PR.MergeState == task.MergeBlocked || s.task.PR.MergeState == task.MergeUndecided
}

func (s TaskView) enforce(blocker Blocker) Enforced {
	e := Enforced{Blocker: blocker}
	switch pr := s.task.PR; blocker.Kind {
	case BlockedByDraft, BlockedByConflict:
		e.ByForge = true
	case BlockedByBehind:
		e.ByForge, e.Awaited = true, true
	case BlockedByForge:
		e.ByForge, e.Awaited = s.forgeObjects(), pr.MergeState == task.MergeBlocked
	case BlockedByCI:
		e.ByForge, e.ByPablo = s.whoWantsChecks()
		// No wait mends a failed check, and the commit that does is not the one that was judged.
		e.Awaited = !s.showsOldHead() && !slices.ContainsFunc(s.Checks().Failed, s.required)
		e.OnlyByAuto = !e.ByForge && s.autoMergeAwaitsChecks()
	case BlockedByReview:
		e.ByForge, e.ByPablo = s.whoWantsReviews()
		e.Awaited = true
	case BlockedByThreads:
		e.ByForge, e.Awaited = s.baseRules().Resolved && len(pr.OpenThreads) > 0, true
		e.ByPablo = !e.ByForge || slices.ContainsFunc(s.Unanswered(), func(remark task.Remark) bool { return remark.Place == "" })
	default:
		e.ByPablo = true
	}
	return e
}

func (s TaskView) required(check task.Check) bool {
	return slices.Contains(s.baseRules().Checks, check.Name)
}

func (s TaskView) whoWantsChecks() (forge, pablo bool) {
	checks := s.Checks()
	lacking := slices.Concat(checks.Failed, checks.Unfinished)
	ignored := lists.Filter(checks.Ignored, func(check task.Check) bool { return check.State.Verdict() != task.Green })
	forge = s.showsOldHead() || slices.ContainsFunc(slices.Concat(lacking, ignored), s.required) ||
		len(s.missingChecks()) > 0 && !s.hidden(task.PartChecks)
	return forge, !forge || len(lists.Filter(lacking, s.required)) < len(lacking)
}

func (s TaskView) autoMergeAwaitsChecks() bool {
	checks := s.Checks()
	return len(checks.Failed) == 0 && len(checks.Unfinished) > 0 && !slices.ContainsFunc(checks.Unfinished, func(check task.Check) bool {
		return !check.Running() || !slices.Contains(s.baseRules().AutoChecks, check.Name)
	})
}

func (s TaskView) whoWantsReviews() (forge, pablo bool) {
	objects := func(review task.Review) bool { return review.State == task.ReviewChangesRequested }
	forgeHeeds := func(review task.Review) bool { return s.baseRules().Approvals > 0 && !review.Outsider }
	reviews := s.Reviews()
	forge = s.forgeLacks() > 0 || slices.ContainsFunc(lists.Filter(s.forgeVerdicts(), objects), forgeHeeds)
	objections := lists.Filter(reviews.Feedback, objects)
	return forge, !forge || reviews.Needed-len(reviews.Approvals) > s.forgeLacks() || len(lists.Filter(objections, forgeHeeds)) < len(objections)
}
