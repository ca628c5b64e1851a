package lifecycle_test

import (
	"slices"
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// foresees expects what a dry run says of the effects, where there is no agent to stop and no teardown.
func (s *story) foresees(want ...string) *story {
	s.t.Helper()
	step := lifecycle.Begin(stored(s, s.task), s.rules, s.now)
	step.SeePull(stored(s, *s.pr))
	step.Advance(&lifecycle.Pass{})
	step.Notes = nil
	step.DryRun(func(effect task.Effect) bool { return effect.Verb == task.StopRuns || effect.Verb == task.Teardown })
	var said []string
	for _, note := range step.Notes {
		said = append(said, note.Text)
	}
	return s.assert(slices.Equal(said, want), "a dry run says %q, want %q", said, want)
}

func TestADryRunSaysOnlyWhatWouldHappen(t *testing.T) {
	stories{
		"an effect": func(s *story) { s.drafted().ci(green).foresees("would mark #31 ready for review") },
		"a question": func(s *story) {
			s.rules.Autonomy.Act = lifecycle.Ask
			s.drafted().ci(green).foresees("would ask for your consent to mark #31 ready for review")
			s.poll().foresees("would go on waiting for your consent to mark #31 ready for review").deny().foresees()
		},
		"a refusal": func(s *story) {
			s.inReview().rules.Autonomy.Act = lifecycle.Never
			s.objects("ann").foresees("would not turn #31 into a draft, since [autonomy] says never", "would launch pr-feedback")
		},
		"a hold": func(s *story) {
			s.started().hold().ci(red).polls(task.CIRed).ci(green).foresees("would not mark #31 ready for review yet, since it is held as a draft")
		},
		"nothing that is so already": func(s *story) { s.inReview().ci(red).poll().ci(green).foresees() },
		"no second launch":           func(s *story) { s.inReview().ci(red).poll().ci(green).poll().ci(red).foresees() },
		"a clean-up, if pablo made anything": func(s *story) {
			s.drafted().becomes(task.PullMerged).foresees("would remove its worktree and branch, unless work would be lost")
			s.task.MadeBranch, s.task.MadeWorktree = false, false
			s.foresees()
		},
	}.run(t)
}

func TestABaselineTakenOfflineFlagsWhatItCannotDate(t *testing.T) {
	offline := func(s *story) *story {
		s.broken = task.QABaseline
		s.move(task.NeedsTesting).broken = ""
		return s.change(func(step *lifecycle.Step) { step.Succeed(step.Task().Effects[0], "", step.Task().Cause) })
	}
	stories{
		"a clock that is ahead swallows no failure": func(s *story) {
			s.skew = -day
			s.issue.Updated = s.stamp()
			offline(s.inReview()).labels("qa-failed").polls(task.NeedsTesting).flagged(task.FlagQAFailed).saying("just before or after")
		},
		"one that is behind revives none": func(s *story) {
			s.skew = day
			offline(s.inReview().labels("qa-failed").poll()).polls(task.NeedsTesting).flagged()
		},
		"one that is right misses none": func(s *story) { offline(s.inReview()).labels("qa-failed").polls(task.TestingFailed) },
	}.run(t)
}
