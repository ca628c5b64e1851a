package lifecycle_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// enforces takes "KIND forge", "KIND pablo" or "KIND forge pablo" for each blocker.
func (s *story) enforces(want ...string) {
	view := s.poll().view()
	var got []string
	for _, b := range lifecycle.Begin(stored(s, view.Task()), view.Rules, view.Now).EnforcedBlockers(true) {
		got = append(got, string(b.Kind)+map[bool]string{true: " forge"}[b.ByForge]+map[bool]string{true: " pablo"}[b.ByPablo])
	}
	s.assert(slices.Equal(got, want), "the blockers are %q, want %q", got, want)
}

func TestWhoInsistsOnABlocker(t *testing.T) {
	lint := check("lint", task.CheckInProgress)
	unit := task.BranchRules{Checks: []string{"unit"}}
	stories{
		"a check that is not required": func(s *story) { s.inQA().ci(red).enforces("ci pablo") },
		"a required one":               func(s *story) { s.inQA().requires(unit).ci(running).enforces("ci forge") },
		"one of each":                  func(s *story) { s.inQA().requires(unit).ci(running, lint).enforces("ci forge pablo") },
		"a required one that the user ignores": func(s *story) {
			s.rules.CI.IgnoreChecks = []string{"lint"}
			s.inQA().requires(task.BranchRules{Checks: []string{"lint"}}).ci(green, lint).enforces("ci forge")
		},
		"an approval that no rule asks for": func(s *story) { s.inReview().enforces("review pablo") },
		"one that a rule does":              func(s *story) { s.inReview().requires(task.BranchRules{Approvals: 1}).enforces("review forge") },
		"more than the rule does": func(s *story) {
			s.rules.Review.MinApprovals = 2
			s.inReview().requires(task.BranchRules{Approvals: 1}).enforces("review forge pablo")
		},
		"a thread": func(s *story) { s.inQA().inThread(3, "ann", "Why?").enforces("threads pablo") },
		"a thread that must be resolved": func(s *story) {
			s.inQA().requires(task.BranchRules{Resolved: true}).inThread(3, "ann", "Why?").enforces("threads forge")
		},
		"and a comment, which need not": func(s *story) {
			s.inQA().requires(task.BranchRules{Resolved: true}).inThread(3, "ann", "Why?").writes("bob", "And this?").enforces("threads forge pablo")
		},
		"a rule that pablo's own blocker would hide": func(s *story) {
			s.inReview().pr.MergeState = task.MergeBlocked
			s.enforces("review pablo", "forge forge")
		},
	}.run(t)
}

func TestEjectionFromTheQueue(t *testing.T) {
	queued := func(s *story) *story {
		s.inQA().pr.InMergeQueue = true
		return s.poll().flagged()
	}
	leaves := func(s *story, by task.Login) *story {
		s.pr.InMergeQueue, s.pr.User, s.pr.Ejection = false, "dev", &task.Ejection{At: s.touch(), By: by, Reason: "failed checks"}
		return s.poll()
	}
	stories{
		"is flagged until a push": func(s *story) {
			leaves(queued(s), "queue").poll().flagged(task.FlagEjected).saying("failed checks").pushes().ci(green).poll().flagged(task.FlagReadyToMerge)
		},
		"is flagged though the forge gives no reason": func(s *story) {
			queued(s).pr.InMergeQueue = false
			s.poll().flagged(task.FlagEjected).yourTurn(true)
		},
		"is no news if the user did it": func(s *story) { leaves(queued(s), "dev").flagged(task.FlagReadyToMerge) },
		"from long ago is no news": func(s *story) {
			s.inQA().pr.Ejection = &task.Ejection{At: s.now.Add(-time.Hour)}
			s.poll().flagged(task.FlagReadyToMerge)
		},
	}.run(t)
}

func TestAMergeWhoseAnswerWasLost(t *testing.T) {
	asked := func(s *story) *story {
		return s.inQA().change(func(step *lifecycle.Step) {
			step.AskMerge(task.Merge{Pull: s.pr.Ref, Head: s.pr.Head, Method: task.Squash})
		})
	}
	stories{
		"is told by the next poll": func(s *story) {
			asked(s).becomes(task.PullMerged).polls(task.Closed).noted("(squash), on your command")
		},
		"is given up if the forge never shows it": func(s *story) {
			asked(s).wait(10 * time.Minute).polls(task.NeedsTesting)
			s.assert(s.view().Task().Merging == nil, "it is still on record")
		},
	}.run(t)
}

func TestTheEndOfAutoMergeIsTold(t *testing.T) {
	switches := func(s *story, on bool) *story {
		s.pr.AutoMerge = on
		s.touch()
		return s
	}
	waiting := func(s *story) *story { return switches(switches(s.inQA(), true).poll(), false) }
	silent := func(s *story) {
		s.poll().assert(!strings.Contains(s.task.Attention.Unread, "auto-merge"), "the news is %q", s.task.Attention.Unread)
	}
	stories{
		"by the forge": func(s *story) { waiting(s).poll().noted("auto-merge is now off for #31; `pablo merge") },
		"by a draft": func(s *story) {
			waiting(s).marksDraft().poll().noted("auto-merge is now off for #31, since it became a draft")
		},
		"not by the merge":                    func(s *story) { silent(waiting(s).becomes(task.PullMerged)) },
		"and so is that it outlasts the task": func(s *story) { switches(s.inQA(), true).poll().close().noted("it leaves #31 set to merge by itself") },
		"not by the queue": func(s *story) {
			waiting(s).pr.InMergeQueue = true
			silent(s)
		},
	}.run(t)
}
