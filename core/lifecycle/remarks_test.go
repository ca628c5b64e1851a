package lifecycle_test

import (
	"strings"
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/task"
)

func (s *story) unanswered(want int) *story {
	s.t.Helper()
	got := s.poll().view().Unanswered()
	return s.assert(len(got) == want, "these need an answer: %v, want %d", got, want)
}

func TestWhichWordsNeedAnAnswer(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]int{
		"Is three enough?": 1, "@dev not before Friday": 1, "@bob, @Dev: thoughts?": 1, "@bob what does @dev think?": 1, "Ask @bob about it": 1,
		"> @bob wrote this\nI disagree": 1, "/usr/bin/env is missing": 1, "```suggestion\n@cached\n```": 1, "@bob please mail dev@example.com": 0,
		"@bob can you look?": 0, "cc @acme/payments": 0, "/retest": 0, "/deploy staging": 0, "> @dev said so\n@bob do you agree?": 0, "@developer hello": 0,
		"@Override is missing on close(), so it leaks": 1, "@types/node should be a dev dependency": 1, "@param names are wrong": 1, "@Nullable": 1,
		"@Override, too": 1, "@Override this method": 1, "@bob this is your area": 0, "@ts-ignore hides a bug": 1, "@bob is this right?": 0, "@bob, over to the database team": 0, "@bob": 0,
		"/cc @dev": 1, "/cc @bob": 0, "/tmp is not writable": 1,
		"/health returns 500": 1, "/login doesn't load": 1, "/orders or /order?": 1, "/api should be versioned": 1, "/metrics: still public": 1,
		"/test pull-e2e pull-unit pull-lint": 0, "/hold cancel": 0, "/azp run main-ci": 0, "/cherry-pick release-1.4": 0, "/deploy to staging": 0,
		"/retest\n\n@dev is it your change?": 1, "/retest\n@bob is it your change?": 0, "/assign @dev": 0, "/lgtm\n/assign @dev": 0,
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
		"an answer": func(s *story) { asked(s).writes("dev", "The warehouse asks for it.").unanswered(0).yourTurn(false) },
		"not somebody else's agreement": func(s *story) {
			asked(s).writes("bob", "@ann agreed").inThread(1, "ann", "This drops the table.").inThread(1, "bob", "@ann good catch").unanswered(2)
		},
		"nor calling somebody in": func(s *story) {
			s.inReview().inThread(1, "ann", "This drops the table.").inThread(1, "ann", "cc @dba").inThread(1, "dev", "@dba can you check?").unanswered(1)
			s.inThread(1, "dev", "@ann fixed").unanswered(0)
		},
		"nor the approval of whoever wrote last": func(s *story) {
			s.inReview().inThread(1, "ann", "This drops the table.").inThread(1, "bob", "True.").approves("bob").unanswered(1).approves("ann").unanswered(0)
		},
		"reviewers who talk to each other need none": func(s *story) {
			s.inReview().inThread(1, "ann", "@bob is this right?").inThread(1, "bob", "@ann yes").writes("cy", "@ann knows best").unanswered(0)
		},
		"not a bot, a command or words for another": func(s *story) {
			asked(s).writes("cover[bot]", "91%").writes("dev", "/retest").writes("dev", "@bob please look").writes("bob", "@cy hello").unanswered(1)
		},
		"that person's later approval": func(s *story) { asked(s).approves("bob").unanswered(1).approves("ann").unanswered(0) },
		"dismissing, until more is said": func(s *story) {
			asked(s).approves("bob").poll().dismiss().unanswered(0).blocked().writes("ann", "Still, why?").unanswered(1)
		},
		"in the list of threads too": func(s *story) {
			waiting := func() int {
				return len(lists.Filter(s.view().Threads(s.talk, nil), func(thread task.ThreadView) bool { return thread.NeedsAnswer }))
			}
			asked(s).inThread(1, "ann", "And here?").poll().dismiss().assert(waiting() == 0, "some need an answer")
			s.inThread(1, "ann", "Still, why?").poll().assert(waiting() == 1, "the new comment needs none")
		},
		"not dismissing what has no flag": func(s *story) {
			s.inReview().objects("ann").inThread(1, "ann", "Here.").talk.Threads[0].Comments[0].Review = s.pr.Reviews[0].ID
			s.polls(task.RequestChanges).flagged().dismiss().unanswered(2)
		},
		"or only with a word of it": func(s *story) {
			s.inReview().objects("ann").polls(task.RequestChanges).writes("bob", "Why three?").poll().dismiss().unanswered(0)
			s.assert(strings.Contains(strings.Join(s.notes, "\n"), "you dismissed from the review"), "the review was settled in silence")
		},
		"in a thread, a reply there": func(s *story) {
			s.inReview().inThread(1, "ann", "Why?").writes("dev", "Thanks all.").unanswered(1).inThread(1, "dev", "Because.").unanswered(0)
			s.inThread(1, "ann", "Really?").inThread(1, "lint[bot]", "Too long.").unanswered(1).resolves(1).unanswered(0)
		},
		"resolving, but only what was said before it": func(s *story) {
			s.inQA().inThread(1, "bob", "Cap it.").poll().inThread(1, "bob", "To 30 s.").resolves(1).unanswered(0).unanswered(0)
			s.inThread(1, "bob", "Great, thanks!").unanswered(0).inThread(1, "bob", "No, it is still wrong.").unanswered(1).unanswered(1).blocked(lifecycle.BlockedByThreads)
			s.assert(len(lists.Filter(s.view().Threads(s.talk, nil), func(v task.ThreadView) bool { return v.Kind == task.InlineThread && v.Open() })) == 1, "it is not listed")
			s.inThread(1, "cy", "Thanks").unanswered(1).inThread(1, "dev", "Now it is capped.").unanswered(0)
			s.inThread(2, "bob", "Never mind.").resolves(2).unanswered(0).unanswered(0)
		},
		"a new round answers a review's text, but not its threads": func(s *story) {
			s.inReview().objects("ann").inThread(1, "ann", "Here.").unanswered(2).draft().unanswered(1)
		},
		"nor a text that came since the last poll": func(s *story) {
			s.inReview().objects("ann").polls(task.RequestChanges).remarks("bob").saysInReview("This drops the table.").draft()
			s.unanswered(1).saying("bob wrote “This drops the table.”").assert(len(lifecycle.ReviewTexts(s.view().Threads(s.talk, nil))) == 1, "it is not listed")
			s.draft().unanswered(0).remarks("cy").draft().unanswered(1).ready().unanswered(0)
		},
		"the review that moved the task is not flagged as well": func(s *story) { s.inReview().objects("ann").polls(task.RequestChanges).flagged() },
		"machines and testers' verdicts never need one": func(s *story) {
			s.rules.Review.Ignore, s.rules.Review.AllowBots, s.rules.QA.FailedComment = []string{"jenkins"}, []string{"lint"}, "QA failed"
			s.inReview().writes("jenkins", "@dev built").writes("lint[bot]", "@dev too long").writes("tess", "QA failed: no total").unanswered(0)
		},
	}.run(t)
}

func TestResolvingAReviewsThreadSettlesOnlyATextThatPointsToIt(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]int{
		"A few nits below.": 0, "See inline comments": 0, "@dev one nit": 1, "One question: why?": 1, "Do not merge yet.": 1,
		"This needs a migration before it merges. Also a nit.": 1,
	} {
		s := newStory(t).inQA().remarks("ann").saysInReview(body).inThread(1, "ann", "Typo.")
		s.talk.Threads[0].Comments[0].Review = s.pr.Reviews[1].ID
		s.resolves(1).unanswered(want)
	}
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
		"so does the author's word after a thread that takes no reply": func(s *story) {
			watched(s).writes("colleague", "Ready.").inThread(1, "dev", "Why?").talk.Threads[0].InText = true
			s.writes("ann", "Passing by.").inThread(2, "ann", "Here.").unanswered(0)
			s.writes("colleague", "Because.").inThread(3, "colleague", "See here.").unanswered(2).yourTurn(true)
		},
		"the threads of a fresh fetch are read the same way": func(s *story) {
			fresh := watched(s).writes("ann", "Why three?").task
			fresh.PR = s.pr
			threads := lifecycle.View(fresh, s.rules, s.now).Threads(s.talk, nil)
			s.assert(len(threads) == 1 && !threads[0].NeedsAnswer, "the threads are %v", threads)
		},
		"the user's approval answers all of it": func(s *story) {
			watched(s).writes("colleague", "@dev have a look").inThread(1, "dev", "Why?").inThread(1, "colleague", "Done.").unanswered(2)
			s.approves("dev").saysInReview("").unanswered(0).yourTurn(false).writes("colleague", "@dev one more commit").unanswered(1)
		},
		"any review answers a request for one": func(s *story) {
			watched(s).writes("colleague", "@dev have a look").objects("dev").saysInReview("").unanswered(0)
		},
		"it is in neither of the user's queues": func(s *story) { watched(s).withReviewers(false).approves("ann").polls(task.NeedsTesting).withQA(false) },
		"once taken over, it is not ready until all its comments are read": func(s *story) {
			watched(s).writes("bob", "Not before the migration.").approves("ann").approves("dev").polls(task.NeedsTesting).try((*lifecycle.Step).TakeOver)
			s.blocked(lifecycle.BlockedByThreads).flagged().assert(!s.view().UpToDate(s.pr.Fingerprint), "it would not be fetched")
			s.unanswered(1).flagged(task.FlagUnanswered).alerted().assert(s.view().UpToDate(s.pr.Fingerprint), "it would be fetched again")
		},
		"until it is taken over": func(s *story) {
			watched(s).task.Owned = true
			s.remarks("dev").polls(task.WaitingReview).objects("ann").polls(task.RequestChanges).did("mark-draft", "pr-feedback")
		},
	}.run(t)
}

func TestNoDraftPromisesToResolveWhatCannotBe(t *testing.T) {
	s := newStory(t).inReview().inThread(1, "ann", "Why?").poll()
	s.talk.Threads[0].Unresolvable = "the server is too old"
	thread := s.view().Threads(s.talk, nil)[0]
	s.assert(!thread.Reply("Because.", true).Resolve, "an agent's reply would resolve it")
	_, kept, err := s.view().Keep(s.talk, nil, task.DraftComment{ID: thread.Short, Text: "Because.", Resolve: true})
	s.assert(err == nil && kept.Text == "Because." && !kept.Resolve, "a reply is kept as %+v (%v)", kept, err)
	_, _, err = s.view().Keep(s.talk, nil, task.DraftComment{ID: thread.Short, Resolve: true})
	s.assert(err != nil && strings.Contains(err.Error(), "too old"), "resolving alone gives %v", err)
}
