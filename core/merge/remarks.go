package merge

import (
	"slices"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Remarks are what to tell the user of a merge before they agree to it: what speaks for it or blocks it, and what follows.
func (p Plan) Remarks(decided task.Merge) (remarks []board.Remark) {
	add := func(tone board.Tone, text string) { remarks = append(remarks, board.Remark{Text: text, Tone: tone}) }
	for _, met := range p.Met {
		add(board.Good, met)
	}
	for _, blocker := range p.Blockers {
		switch ignored := slices.Contains(decided.Ignored, blocker.Text); {
		case ignored && !blocker.ByForge:
			add(board.Warning, "ignored: "+blocker.Text)
		case ignored:
			add(board.Warning, blocker.Text+"; the forge waits only for what it requires")
		case blocker.ByForge && !blocker.ByPablo && blocker.Awaited && !blocker.Yours, blocker.OnlyByAuto:
			add(board.Busy, blocker.Text)
		default:
			add(board.Bad, blocker.Text)
		}
	}
	for _, consequence := range p.Consequences {
		add(board.Warning, consequence)
	}
	return remarks
}

// met says what speaks for a merge.
func met(s lifecycle.TaskView, blockers []lifecycle.Enforced) (all []string) {
	blocked := func(kind lifecycle.BlockerKind) bool {
		return slices.ContainsFunc(blockers, func(blocker lifecycle.Enforced) bool { return blocker.Kind == kind })
	}
	if passed := s.Checks().Passed; len(passed) > 0 && !blocked(lifecycle.BlockedByCI) {
		all = append(all, english.Count(len(passed), "check")+" passed")
	}
	var approvers []string
	for _, review := range s.Reviews().Approvals {
		approvers = append(approvers, review.Author.String())
	}
	if len(approvers) > 0 {
		all = append(all, "approved by "+english.Some(approvers))
	}
	if s.Rules.QA.Configured && !blocked(lifecycle.BlockedByQA) {
		all = append(all, "QA has passed it")
	}
	return all
}
