package board_test

import (
	"strings"
	"testing"

	"pablo/core/board"
	"pablo/core/task"
)

func TestQueuesListWhatWaitsForOthers(t *testing.T) {
	t.Parallel()
	noPull := func(s *sample) { s.Task.PR = nil }
	approved := func(s *sample) {
		s.Rules.Review.MinApprovals = 1
		reviewed(task.ReviewApproved)(s)
	}
	got := board.New([]board.Card{
		card(1, task.NeedsTesting), card(2, task.WaitingReview),
		card(3, task.WaitingReview, draft), card(4, task.WaitingReview, noPull), card(5, task.Waiting, parked), card(6, task.CIRed),
		card(7, task.NeedsTesting, passed, approved), card(8, task.NeedsTesting, reviewed(task.ReviewChangesRequested)), card(9, task.NeedsTesting, noPull),
	}).Queues()
	const want = `👀 Waiting for review
• Change 2
   https://forge.test/pull/2

──────────

🧪 Waiting for QA
• Change 1
   https://forge.test/pull/1
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
	if empty := board.New(nil).Queues(); strings.Count(empty, ": nothing\n") != 2 {
		t.Errorf("got\n%s", empty)
	}
}

func TestAQueuedTitleHasItsKeyAndCallsNobody(t *testing.T) {
	t.Parallel()
	for title, want := range map[string]string{
		"Fix the form":                 "WEB-1 Fix the form",
		"[web-1] Fix the form":         "[web-1] Fix the form",
		"Undo WEB-12":                  "WEB-1 Undo WEB-12",
		"WEB-1 <!here> <@U1> @Channel": "WEB-1 < !here> < @U1> @ Channel",
		"WEB-1 Bump @types/node":       "WEB-1 Bump @types/node",
	} {
		got := board.New([]board.Card{card(1, task.WaitingReview, func(s *sample) {
			s.Task.PR.Title, s.Task.Issue = title, &task.Issue{Ref: task.IssueRef{Key: "WEB-1"}}
		})}).Queues()
		if !strings.Contains(got, "• "+want+"\n") {
			t.Errorf("%q: got\n%s", title, got)
		}
	}
}
