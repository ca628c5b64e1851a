package lifecycle_test

import (
	"strings"
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestWorkThatDidNotLand(t *testing.T) {
	aside := task.Aside{Branch: "pablo-build-7", Run: 7, Why: "you had moved on"}
	waits := func(s *story) *story { return s.change(func(step *lifecycle.Step) { step.SetAside(aside) }) }
	unread := func(s *story, part string) {
		s.assert(strings.Contains(s.task.Attention.Unread, part), "the news is %q", s.task.Attention.Unread)
	}
	stories{
		"is flagged, whatever the task goes through": func(s *story) {
			waits(s.started()).flagged(task.FlagWorkAside).saying("`git merge pablo-build-7`")
			s.draft().ci(green).polls(task.WaitingReview).flagged(task.FlagWorkAside).yourTurn(true).dismiss().flagged()
		},
		"once, though its run is resumed": func(s *story) { waits(waits(s.inReview())).flagged(task.FlagWorkAside) },
		"until it is taken in": func(s *story) {
			waits(s.inReview()).change(func(step *lifecycle.Step) { step.ForgetAsides([]task.Aside{aside}) }).flagged()
			s.assert(s.task.Attention.Unread == "", "the news is still %q", s.task.Attention.Unread)
		},
		"is greater news than the end of its run": func(s *story) {
			unread(waits(s.inReview()).ran(7, task.BuildWorkflow, task.RunDone), "waits on branch pablo-build-7")
			unread(s.ran(8, task.BuildWorkflow, task.RunDone), "build has reported")
		},
		"is named when the task is merged, and so are drafts": func(s *story) {
			waits(s.inQA()).task.Unsent.Drafts = 2
			s.becomes(task.PullMerged).polls(task.Closed).flagged()
			s.noted("leaves an agent's work on branch pablo-build-7 and 2 unsent drafts")
		},
	}.run(t)
}

func TestWorkThatHasLandedBlocksTheMergeBeforeAPollCountsIt(t *testing.T) {
	lands := func(s *story, pushed bool) *story {
		return s.change(func(step *lifecycle.Step) {
			step.Landed(task.Landing{Kind: task.LandForward, Pushed: pushed}, "landed")
		})
	}
	stories{
		"unpushed": func(s *story) { lands(s.inQA(), false).blocked(lifecycle.BlockedByUnpushed) },
		"pushed":   func(s *story) { lands(s.inQA(), true).blocked() },
	}.run(t)
}
