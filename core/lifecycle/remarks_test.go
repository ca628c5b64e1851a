package lifecycle_test

import (
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func (s *story) unanswered(want int) *story {
	s.t.Helper()
	got := s.poll().subject().Unanswered()
	return s.assert(len(got) == want, "these need an answer: %v, want %d", got, want)
}

func TestWhichWordsNeedAnAnswer(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]int{
		"Is three enough?": 1, "@dev not before Friday": 1, "@bob, @Dev: thoughts?": 1, "@bob what does @dev think?": 1, "Ask @bob about it": 1,
		"> @bob wrote this\nI disagree": 1, "/usr/bin/env is missing": 1, "```suggestion\n@cached\n```": 1, "@bob mail dev@example.com": 0,
		"@bob can you look?": 0, "cc @acme/payments": 0, "/retest": 0, "/deploy staging": 0, "> @dev said so\n@bob do you agree?": 0, "@developer hello": 0,
	} {
		newStory(t).inReview().writes("ann", body).unanswered(want).is(task.WaitingReview).yourTurn(want > 0)
		newStory(t).inReview().inThread(1, "ann", body).unanswered(want)
	}
}

func TestWhatSettlesARemark(t *testing.T) {
	asked := func(s *story) *story { return s.inReview().writes("ann", "Why three?").unanswered(1) }
	stories{
		"it says who said what, once": func(s *story) {
			asked(s).alerted("ann wrote “Why three?”").poll().alerted().inThread(1, "ann", "And here?").poll().saying("ann wrote “And here?” on total.go:1, and 1 more")
		},
		"an answer":              func(s *story) { asked(s).writes("dev", "The warehouse asks for it.").unanswered(0).yourTurn(false) },
		"somebody else's answer": func(s *story) { asked(s).writes("bob", "@ann it was my idea").unanswered(0) },
		"not a bot, a command or words for another": func(s *story) {
			asked(s).writes("cover[bot]", "91%").writes("dev", "/retest").writes("dev", "@bob please look").writes("bob", "@cy hello").unanswered(1)
		},
		"that person's later approval": func(s *story) { asked(s).approves("bob").unanswered(1).approves("ann").unanswered(0) },
		"dismissing, until more is said": func(s *story) {
			asked(s).approves("bob").poll().dismiss().unanswered(0).blocked().writes("ann", "Still, why?").unanswered(1)
		},
		"in a thread, a reply there": func(s *story) {
			s.inReview().inThread(1, "ann", "Why?").writes("dev", "Thanks all.").unanswered(1).inThread(1, "dev", "Because.").unanswered(0)
			s.inThread(1, "ann", "Really?").inThread(1, "lint[bot]", "Too long.").unanswered(1).resolves(1).unanswered(0)
		},
		"a new round answers a review's text, but not its threads": func(s *story) {
			s.inReview().objects("ann").inThread(1, "ann", "Here.").unanswered(2).draft().unanswered(1)
		},
		"the review that moved the task is not flagged as well": func(s *story) { s.inReview().objects("ann").polls(task.RequestChanges).flagged() },
		"machines and testers' verdicts never need one": func(s *story) {
			s.rules.Review.Ignore, s.rules.Review.AllowBots, s.rules.QA.FailedComment = []string{"jenkins"}, []string{"lint"}, "QA failed"
			s.inReview().writes("jenkins", "@dev built").writes("lint[bot]", "@dev too long").writes("tess", "QA failed: no total").unanswered(0)
		},
	}.run(t)
}

func TestWhatWasThereBeforeRaisesNoAlert(t *testing.T) {
	// As format 1 began, a pull request was stored without its discussion.
	upgraded := func(s *story) *story {
		s.inReview().writes("ann", "Why three?").poll().forget()
		s.task.PR.User, s.task.PR.Unanswered, s.task.Attention = "", nil, task.Attention{}
		return s
	}
	stories{
		"on adopting":  func(s *story) { s.opens(false).writes("ann", "Why three?").adopt().poll().alerted().yourTurn(true) },
		"on upgrading": func(s *story) { upgraded(s).poll().alerted().yourTurn(true) },
		"but what is said since": func(s *story) {
			upgraded(s).writes("ann", "Hello?").poll().alerted("ann wrote “Hello?”, and 1 more to answer")
		},
	}.run(t)
}

func TestSomebodyElsesPullRequestIsOnlyWatched(t *testing.T) {
	watched := func(s *story) *story {
		s.opens(false).pr.Theirs, s.pr.Author.Login = true, "colleague"
		return s.ci(green).adopt().is(task.WaitingReview)
	}
	stories{
		"its state follows it, and nothing is done": func(s *story) {
			watched(s).ci(red).polls(task.CIRed).yourTurn(false).ci(green).objects("ann").polls(task.RequestChanges).yourTurn(false)
			s.marksDraft().polls(task.InProgress).marksReady().polls(task.WaitingReview).approves("dev").polls(task.NeedsTesting).flagged().did().alerted()
		},
		"commands that would change it are refused": func(s *story) {
			watched(s).refuses((*lifecycle.Step).Ready, "--take-over")
			s.refuses(func(step *lifecycle.Step) error { return step.Move(task.Draft) }, "--take-over")
			s.refuses(func(step *lifecycle.Step) error { return step.MayLaunch(task.PRFeedback) }, "--take-over").park().resume()
		},
		"an effect from before it was known to be theirs is dropped": func(s *story) {
			s.broken = task.MarkDraft
			s.inReview().objects("ann").poll().forget()
			s.broken, s.pr.Theirs = "", true
			s.poll().did().assert(!s.pr.Draft && len(s.task.Effects) == 0, "it was turned into a draft, or will be")
		},
		"only what is said to the user needs their answer": func(s *story) {
			watched(s).writes("ann", "Why three?").inThread(1, "ann", "Here.").unanswered(0)
			s.writes("colleague", "@dev have a look").inThread(2, "dev", "Why?").inThread(2, "colleague", "Because.").unanswered(2).yourTurn(true)
		},
		"until it is taken over": func(s *story) {
			watched(s).task.Owned = true
			s.remarks("dev").polls(task.WaitingReview).objects("ann").polls(task.RequestChanges).did("mark-draft", "pr-feedback")
		},
	}.run(t)
}
