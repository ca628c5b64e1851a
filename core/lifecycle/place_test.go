package lifecycle_test

import (
	"testing"
	"time"

	"pablo/core/task"
)

func TestWhatWasThereAtAdoptionMovesATaskButSetsNothingOff(t *testing.T) {
	blocking := func(s *story) *story {
		return s.state(task.WaitingReview, "label:blocked → blocked", "conflicting → behind", "approved → mergeable").
			state("blocked", "mark-draft", "agent:task-analyst", "status:Unblocked → waiting-review").
			state("behind", "notify", "then waiting-review").
			state("mergeable", "ci-red → ci-red").opens(false)
	}
	stories{
		"a label": func(s *story) {
			blocking(s).labels("blocked").adopt().is(task.WaitingReview).polls("blocked").did()
		},
		"until it is added anew": func(s *story) {
			blocking(s).labels("blocked").adopt().poll().status("Unblocked").polls(task.WaitingReview)
			s.unlabels("blocked").labels("blocked").polls("blocked").did("mark-draft", "task-analyst")
		},
		"a red check behind an approval": func(s *story) {
			blocking(s).approves("ann").ci(red).adopt().is("mergeable").polls(task.CIRed).did()
		},
		"but not another that fails later": func(s *story) {
			blocking(s).approves("ann").ci(red).adopt().ci(red, check("lint", task.CheckFailure)).polls(task.CIRed).did("ci-analyst")
		},
		"a conflict whose state leads straight back": func(s *story) {
			s.rules.CI.Settle = settle
			blocking(s).mergeability(task.Conflicting).adopt().wait(time.Hour).polls(task.WaitingReview).did()
			s.approves("ann").polls("mergeable")
		},
	}.run(t)
}
