package lifecycle_test

import (
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestAnEditHoldsBackTheAnswerUntilItIsWrittenAgain(t *testing.T) {
	t.Parallel()
	for name, write := range map[string]func(*story) *task.Comment{
		"in a thread": func(s *story) *task.Comment { return &s.inThread(1, "ann", "Why?").talk.Threads[0].Comments[0] },
		"a comment":   func(s *story) *task.Comment { return &s.writes("ann", "Why?").talk.Comments[0] },
	} {
		s := newStory(t).inReview()
		comment := write(s)
		comment.ID = "c1"
		thread := s.poll().view().Threads(s.talk, nil)[0]
		held := func(draft task.DraftComment, edit string) string {
			drafts, _, err := s.view().Keep(s.talk, nil, draft)
			s.assert(err == nil, "%s: %v", name, err)
			comment.Body = edit
			return s.view().Threads(s.talk, drafts)[0].Held
		}
		const edited = "ann has edited a comment since"
		shown, byID := thread.Reply("Because.", false), task.DraftComment{ID: thread.Short, Text: "Because."}
		s.assert(held(shown, "Why?") == "", "%s: held with no edit", name)
		s.assert(held(byID, "May I delete it?") == edited, "%s: an edit after it was kept does not hold it", name)
		s.assert(held(shown, "May I delete it?") == edited, "%s: an edit while it was written does not hold it", name)
		s.assert(held(byID, "May I delete it?") == "", "%s: writing it again does not free it", name)
	}
}

func TestATestersPassNeedsNoAnswer(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]int{
		"It works": 0, "Tested on staging, works as expected. Thanks!": 0, "LGTM 👍": 0, "QA passed": 0, "@dev looks good to me": 0, "👍": 0,
		"It works?": 1, "It works, but the total is wrong": 1, "It does not work": 1, "Only works on staging": 1, "Test it on staging": 1,
		"It worked for me on staging": 1, "👎": 1, "works ❌": 1, "Works\n```\npanic: nil map\n```": 1, "It is on staging": 1,
	} {
		newStory(t).inReview().writes("tess", body).unanswered(want)
		newStory(t).inReview().approves("ann").polls(task.NeedsTesting).remarks("tess").saysInReview(body).unanswered(want)
	}
	s := newStory(t).inReview()
	s.rules.QA.PassedLabel = "qa-passed"
	s.writes("tess", "I tried three carts, and VAT shows on each.").writes("bob", "Not before Friday.").unanswered(2)
	s.onPull(task.LabelAdded, "qa-passed")
	s.pr.Signals[len(s.pr.Signals)-1].Author = s.talk.Comments[0].Author
	s.unanswered(1).writes("tess", "Wait, one cart is wrong.").unanswered(2)
}

func TestWordsAloneDoNotPublishADraftThatAPersonKeeps(t *testing.T) {
	ends := func(s *story, want lifecycle.AfterSend) {
		s.t.Helper()
		got := s.view().AfterSend(s.pr.Head, s.pr.Head, s.fetched())
		s.assert(got == want, "a send would %s", got)
	}
	stories{
		"parked while CI runs":  func(s *story) { ends(s.drafted().park(), lifecycle.KeepState) },
		"made a draft by hand":  func(s *story) { ends(s.inReview().marksDraft().poll(), lifecycle.KeepState) },
		"adopted as a draft":    func(s *story) { ends(s.opens(true).adopt(), lifecycle.KeepState) },
		"but one with a review": func(s *story) { ends(s.opens(false).objects("ann").marksDraft().adopt(), lifecycle.AskAgain) },
		"or that pablo has made": func(s *story) {
			ends(s.inReview().objects("ann").polls(task.RequestChanges).poll(), lifecycle.AskAgain)
		},
	}.run(t)
}
