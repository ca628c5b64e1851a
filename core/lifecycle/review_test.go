package lifecycle_test

import (
	"slices"
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestWhichReviewsCount(t *testing.T) {
	stories{
		"not the author's": func(s *story) { s.inReview().remarks("DEV").approves("dev").polls(task.WaitingReview) },
		"not a bot's":      func(s *story) { s.inReview().objects("lint[bot]").approves("ann").polls(task.NeedsTesting) },
		"an allowed bot's": func(s *story) {
			s.inReview().objects("lint[bot]").rules.Review.AllowBots = []string{"LINT"}
			s.polls(task.RequestChanges)
		},
		"an allowed bot's, named in full": func(s *story) {
			s.inReview().approves("lint[bot]").rules.Review.AllowBots = []string{"Lint[Bot]"}
			s.polls(task.NeedsTesting)
		},
		"not an ignored account's": func(s *story) {
			s.rules.Review.Ignore = []string{"@robot"}
			s.inReview().objects("Robot").polls(task.WaitingReview)
		},
		"not pending or dismissed ones": func(s *story) {
			s.inReview().reviews("ann", task.ReviewPending).reviews("bob", task.ReviewDismissed).polls(task.WaitingReview)
		},
		"a deleted account's": func(s *story) {
			s.inReview().remarks("").polls(task.RequestChanges).because(task.ByPoller, "a deleted account commented")
		},
		"none while it is a draft":      func(s *story) { s.inReview().approves("ann").marksDraft().objects("bob").polls(task.WaitingReview) },
		"none from before it was ready": func(s *story) { s.drafted().objects("ann").approves("bob").ci(green).polls(task.WaitingReview) },
		"none from the last round":      func(s *story) { s.inQA().draft().ci(green).polls(task.WaitingReview).polls(task.WaitingReview) },
		"with no drafts, those after the last handover": func(s *story) {
			s.noDrafts = true
			s.inReview().objects("ann").draft().ci(green).polls(task.WaitingReview).approves("bob").polls(task.NeedsTesting)
		},
		"with no drafts, one that comes while CI runs": func(s *story) {
			s.noDrafts = true
			s.drafted().approves("ann").polls(task.Draft).ci(green).polls(task.NeedsTesting)
		},
	}.run(t)
}

func TestEachReviewersLastWord(t *testing.T) {
	stories{
		"an approval after feedback": func(s *story) { s.inReview().objects("ann").approves("Ann").polls(task.NeedsTesting) },
		"a comment after an approval": func(s *story) {
			s.inReview().approves("ann").remarks("ann").polls(task.NeedsTesting).flagged(task.FlagUnanswered)
		},
		"a request for changes after one": func(s *story) { s.inReview().approves("ann").objects("ann").polls(task.RequestChanges) },
		"a reply in a thread is no review": func(s *story) {
			reply := func(review *task.Review) { review.Reply = true }
			s.inReview().remarks("bob").lastReview(reply).polls(task.WaitingReview)
			s.objects("ann").approves("ann").remarks("bob").lastReview(reply).polls(task.NeedsTesting)
		},
		"a comment beats every approval": func(s *story) {
			s.inReview().remarks("ann").approves("bob").approves("cy").polls(task.RequestChanges).because(task.ByPoller, "ann commented")
		},
		"approvals are counted by reviewer": func(s *story) {
			s.rules.Review.MinApprovals = 2
			s.inReview().approves("ann").approves("ann").polls(task.WaitingReview)
			s.approves("bob").polls(task.NeedsTesting).because(task.ByPoller, "ann and bob approved")
		},
		"the agent hears all that the reviewer said in the round": func(s *story) {
			s.inReview().objects("ann").approves("bob").remarks("ann").poll()
			for _, cause := range []task.Cause{s.task.Cause, s.view().AskedFor(), {}} {
				got := s.view().ReviewsForAgent(cause)
				s.assert(slices.Equal(got, []task.ReviewID{"r31-1", "r31-3"}), "counted %v for %+v", got, cause)
			}
		},
	}.run(t)
}

func TestANewRound(t *testing.T) {
	answered := func(s *story) *story {
		return s.inReview().approves("ann").remarks("bob").polls(task.RequestChanges).forget()
	}
	stories{
		"ready keeps the approvals, and asks the others again": func(s *story) {
			s.rules.Review.MinApprovals = 2
			answered(s).ready().is(task.WaitingReview).did("mark-ready", "ask:bob").polls(task.WaitingReview).approves("bob").polls(task.NeedsTesting)
		},
		"ready keeps them twice": func(s *story) {
			answered(s).ready().remarks("cy").polls(task.RequestChanges).ready().polls(task.NeedsTesting)
		},
		"ready with no drafts": func(s *story) {
			s.noDrafts = true
			answered(s).ready().did("ask:bob").polls(task.NeedsTesting)
		},
		"a kept approval counts anew": func(s *story) { s.inQA().remarks("bob").poll().ready().polls(task.NeedsTesting) },
		"a kept approval can be dismissed": func(s *story) {
			answered(s).ready().pr.Reviews[0].State = task.ReviewDismissed
			s.polls(task.WaitingReview)
		},
		"a handover keeps none, and asks every person again": func(s *story) {
			s.rules.Review.AllowBots = []string{"lint"}
			s.inReview().approves("ann").remarks("lint[bot]").remarks("").remarks("dev").remarks("bob").poll().forget()
			s.draft().ci(green).polls(task.WaitingReview).did("mark-ready", "ask:ann", "ask:bob")
		},
		"reviewers are asked once": func(s *story) {
			answered(s).draft().ci(green).poll().ci(red).poll().forget().ci(green).polls(task.WaitingReview).did()
		},
		"or not at all": func(s *story) {
			s.rules.Review.Rerequest = false
			answered(s).draft().ci(green).poll().did("mark-ready")
		},
		"a round that a person begins keeps nothing and asks nobody": func(s *story) {
			answered(s).ready().remarks("cy").poll().marksReady().polls(task.WaitingReview)
			s.ci(red).poll().forget().ci(green).polls(task.WaitingReview).did()
		},
	}.run(t)
}

func TestApprovedIsWhatTheForgeRequires(t *testing.T) {
	two := task.BranchRules{Approvals: 2}
	outsider := func(review *task.Review) { review.Outsider = true }
	stories{
		"its count": func(s *story) {
			s.inReview().requires(two).approves("ann").polls(task.WaitingReview).approves("bob").polls(task.NeedsTesting)
		},
		"of people who may write": func(s *story) {
			s.inReview().approves("eve").lastReview(outsider).polls(task.WaitingReview).approves("ann").polls(task.NeedsTesting).because(task.ByPoller, "ann approved")
		},
		"its code owners": func(s *story) {
			s.inReview().decides(task.DecidedReviewRequired).approves("ann").approves("bob").polls(task.WaitingReview)
			s.approves("owner").decides(task.DecidedApproved).polls(task.NeedsTesting)
		},
		"an earlier round's approvals count, but never alone": func(s *story) {
			s.inReview().requires(two).approves("ann").approves("bob").decides(task.DecidedApproved).polls(task.NeedsTesting)
			s.draft().ci(green).polls(task.WaitingReview).poll().is(task.WaitingReview).approves("ann").polls(task.NeedsTesting)
		},
		"a dismissed one does not": func(s *story) {
			s.inReview().requires(two).approves("ann").lastReview(func(r *task.Review) { r.State = task.ReviewDismissed }).approves("bob").polls(task.WaitingReview)
		},
		"an earlier round's request for changes holds where reviews are required": func(s *story) {
			s.inReview().requires(task.BranchRules{Approvals: 1}).objects("ann").decides(task.DecidedChangesRequested).poll()
			s.draft().ci(green).poll().approves("bob").polls(task.WaitingReview)
		},
		"and elsewhere blocks only the merge": func(s *story) {
			s.inReview().objects("ann").decides(task.DecidedChangesRequested).poll()
			s.draft().ci(green).poll().approves("bob").polls(task.NeedsTesting).blocked(lifecycle.BlockedByReview).yourTurn(false)
		},
		"QA begins at the approval that made up the count": func(s *story) {
			s.inReview().requires(two).approves("ann").labels("qa-failed").approves("bob").decides(task.DecidedApproved).polls(task.NeedsTesting).polls(task.NeedsTesting)
		},
		"the user's own count moves the task, and the forge's still blocks the merge": func(s *story) {
			s.rules.Review.MinApprovals = 1
			s.inReview().requires(two).approves("ann").polls(task.NeedsTesting).blocked(lifecycle.BlockedByReview)
		},
	}.run(t)
}

func TestOnlyWordsFromSomeoneWhoHadNotApprovedAreFeedback(t *testing.T) {
	inReview := func(s *story) *story { return s.inReview().requires(task.BranchRules{Approvals: 2}) }
	stories{
		"thanks from an approver of an earlier round": func(s *story) {
			inReview(s).approves("ann").objects("bob").poll().draft().ci(green).poll().forget()
			s.approves("bob").remarks("ann").polls(task.NeedsTesting).did().flagged(task.FlagUnanswered)
		},
		"thanks from before the approval was dismissed": func(s *story) {
			inReview(s).approves("ann").remarks("ann").writes("dev", "Cheers").poll().dismisses("ann").poll().polls(task.WaitingReview).did().flagged()
		},
		"or all between two polls": func(s *story) {
			inReview(s).approves("ann").remarks("ann").dismisses("ann").polls(task.WaitingReview).did()
		},
		"a comment after the dismissal is feedback": func(s *story) {
			inReview(s).approves("ann").poll().dismisses("ann").poll().remarks("ann").polls(task.RequestChanges)
		},
		"so is one from an approver who has since requested changes": func(s *story) {
			inReview(s).approves("ann").objects("ann").poll().draft().ci(green).poll().remarks("ann").polls(task.RequestChanges)
		},
		"and one after a request for changes that was dismissed": func(s *story) {
			inReview(s).objects("ann").poll().ready().remarks("ann").dismisses("ann").polls(task.RequestChanges)
		},
		"what an approval settled stays settled when that is dismissed": func(s *story) {
			inReview(s).writes("ann", "Why three?").inThread(1, "ann", "Why?").objects("ann").approves("ann").poll()
			s.dismisses("ann").unanswered(0).is(task.WaitingReview).alerted()
		},
	}.run(t)
}

func TestATaskInQAThatLacksApprovalsWaitsForAReview(t *testing.T) {
	two := task.BranchRules{Approvals: 2}
	stories{
		"after a dismissal, from which the nudge counts": func(s *story) {
			s.inQA().withReviewers(false).wait(2 * day).dismisses("ann").polls(task.NeedsTesting).withReviewers(true).withQA(false).flagged()
			s.wait(day).poll().flagged(task.FlagNoReview).approves("ann").poll().withReviewers(false).flagged(task.FlagReadyToMerge)
		},
		"ready asks those whose approval was dismissed": func(s *story) { s.inQA().approves("bob").dismisses("bob").poll().ready().did("ask:bob") },
		"on a stricter base":                            func(s *story) { s.withTesters().inQA().requires(two).poll().withReviewers(true).withQA(false) },
		"while it is tested, if the user's own count is met": func(s *story) {
			s.rules.Review.MinApprovals = 1
			s.withTesters().inQA().requires(two).poll().withReviewers(true).withQA(true)
		},
		"while an earlier round's request for changes stands": func(s *story) {
			s.inReview().objects("ann").poll().draft().ci(green).poll().approves("bob").polls(task.NeedsTesting).withReviewers(true)
		},
		"not while the user has feedback to answer": func(s *story) { s.inQA().objects("bob").poll().withReviewers(false) },
		"nor while testers have one that was moved by hand": func(s *story) {
			s.withTesters().inReview().move(task.NeedsTesting).poll().withReviewers(false).withQA(true)
		},
	}.run(t)
}
