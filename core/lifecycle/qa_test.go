package lifecycle_test

import (
	"strings"
	"testing"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func (s *story) withTesters() *story {
	s.rules.QA = lifecycle.QARules{
		Configured: true, FailedLabel: "qa-failed", FailedComment: "QA: KO", FailedStatus: []string{"Rejected"},
		PassedLabel: "qa-passed", PassedStatus: []string{"Accepted"},
	}
	return s
}

func TestWhatFailsQA(t *testing.T) {
	t.Parallel()
	signals := stories{
		"label `QA-Failed` was added to WEB-7":            func(s *story) { s.labels("QA-Failed") },
		"label `qa-failed` was added to pull request #31": func(s *story) { s.onPull(task.LabelAdded, "qa-failed") },
		"tess wrote “qa: ko, it crashes” on WEB-7":        func(s *story) { s.comments("Hello.\r\nqa: ko, it crashes\r\nBye.") },
		"tess wrote “QA: KO” on pull request #31":         func(s *story) { s.onPull(task.Commented, strings.Repeat("long ", 99)+"QA: KO") },
		"WEB-7 entered the status `rejected`":             func(s *story) { s.status("rejected").status("Open") },
	}
	for why, give := range signals {
		for _, skew := range []time.Duration{-time.Hour, 0, time.Hour} {
			t.Run(why+" "+skew.String(), func(t *testing.T) {
				s := newStory(t).withTesters()
				s.skew = skew
				give(s.inQA())
				s.polls(task.TestingFailed).because(task.ByPoller, "QA failed: "+why)
				s.draft().ci(green).approves("ann").poll().approves("ann").polls(task.NeedsTesting).polls(task.NeedsTesting)

				s = newStory(t).withTesters()
				s.skew = skew
				give(s.inReview())
				s.approves("ann").polls(task.NeedsTesting).polls(task.NeedsTesting)
			})
		}
	}
}

func TestTheQABaseline(t *testing.T) {
	stories{
		"a signal given while the laptop slept": func(s *story) {
			s.inReview().approves("ann").labels("qa-failed").wait(day).poll().went("needs-testing testing-failed")
		},
		"a later approval does not move the baseline": func(s *story) {
			s.inReview().approves("ann").labels("qa-failed").approves("bob").approves("ann").polls(task.TestingFailed)
		},
		"an approval that has moved the task is not the baseline again": func(s *story) {
			s.inReview().approves("ann").approves("ann").poll().move(task.WaitingReview).labels("qa-failed").approves("bob").polls(task.NeedsTesting)
		},
		"it is the approval that was the last one needed": func(s *story) {
			s.rules.Review.MinApprovals = 2
			s.inReview().approves("ann").labels("qa-failed").approves("bob").polls(task.NeedsTesting)
		},
		"after a move it is the time of the move": func(s *story) {
			s.inReview().labels("qa-failed").move(task.NeedsTesting).polls(task.NeedsTesting)
			s.unlabels("qa-failed").labels("qa-failed").polls(task.TestingFailed)
		},
		"nothing fires before it is taken": func(s *story) {
			s.inQA().broken = task.QABaseline
			s.labels("qa-failed").move(task.NeedsTesting).polls(task.NeedsTesting)
		},
		"a label that was taken off again": func(s *story) { s.inQA().labels("qa-failed").unlabels("qa-failed").polls(task.NeedsTesting) },
		"other comments, and a quoted verdict": func(s *story) {
			s.withTesters().inQA().comments("Looks fine").comments("> QA: KO\nThat was last week.").polls(task.NeedsTesting)
			s.assert(len(s.task.Issue.Signals) == 0, "stored %v", s.task.Issue.Signals)
		},
		"ready leaves the failed round's signals behind": func(s *story) {
			s.withTesters().inQA().labels("qa-failed").poll().comments("QA: KO, see the video").polls(task.TestingFailed)
			s.ready().polls(task.NeedsTesting).polls(task.NeedsTesting).comments("QA: KO still").polls(task.TestingFailed)
		},
		"a tracker with no history of statuses": func(s *story) {
			s.withTesters().inQA().issue.Status, s.issue.Updated = "Rejected", s.now.Add(time.Minute)
			s.polls(task.TestingFailed)
		},
		"the pull request's signals count while the tracker is down": func(s *story) {
			s.inQA().trackerDown = true
			s.onPull(task.LabelAdded, "qa-failed").polls(task.TestingFailed)
		},
		"what stands on a newly linked issue only flags": func(s *story) {
			s.inQA().labels("qa-failed").command(func(step *lifecycle.Step) { step.Link(s.issue) })
			s.polls(task.NeedsTesting).flagged(task.FlagQAFailed)
		},
	}.run(t)
}

func TestTheFlagsOfQA(t *testing.T) {
	stories{
		"ready to merge at once with no testers": func(s *story) {
			s.inQA().flagged(task.FlagReadyToMerge).yourTurn(true).withQA(true).ci(red).poll().flagged(task.FlagMergeBlocked)
		},
		"or on their label": func(s *story) {
			s.withTesters().inQA().flagged().yourTurn(false).withQA(true).labels("qa-passed").poll().flagged(task.FlagReadyToMerge).withQA(false)
			s.unlabels("qa-passed").poll().flagged().withQA(true)
		},
		"or on their status": func(s *story) {
			s.withTesters().inQA().status("accepted").poll().flagged(task.FlagReadyToMerge).status("Open").poll().flagged()
		},
		"but not on the last round's pass": func(s *story) {
			s.withTesters().inQA().labels("qa-passed").status("Accepted").draft().ci(green).poll().approves("ann").polls(task.NeedsTesting).flagged()
		},
		"new feedback flags, and leaves the queue": func(s *story) {
			s.inQA().objects("bob").polls(task.NeedsTesting).flagged(task.FlagLateFeedback).saying("bob requested changes").withQA(false)
			s.dismiss().flagged().withQA(false).approves("bob").poll().flagged(task.FlagReadyToMerge).withQA(true)
		},
		"a failure soon after the merge": func(s *story) {
			s.inQA().becomes(task.PullMerged).poll().wait(13 * day).labels("qa-failed").polls(task.Closed).flagged(task.FlagQAFailed).yourTurn(true)
			s.wait(2*day).poll().assert(!s.view().Finished(), "finished while flagged").dismiss().assert(s.view().Finished(), "not finished")
		},
		"not one from before the merge or long after": func(s *story) {
			s.withTesters().inQA().comments("QA: KO").becomes(task.PullMerged).poll().flagged().wait(15 * day).labels("qa-failed").poll().flagged()
		},
	}.run(t)
}
