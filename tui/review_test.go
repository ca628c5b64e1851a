package tui

import (
	"context"
	"testing"

	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/task"
	"pablo/tui/sample"
)

func (f *fake) Review(ctx context.Context, request intake.ReviewRequest) (ledger.Outcome, error) {
	return f.command(ctx, nil, "Review", 1, request.Text)
}

func (f *fake) LookAt(id task.ID, commit task.SHA) error {
	return f.call(context.Background(), "LookAt", id, commit.Short())
}

func TestARequestIsOnTheBoardUntilItsReviewIsBegun(t *testing.T) {
	const url = "https://github.com/acme/shop/pull/230"
	scene(t, func(f *fake) {
		pull := task.PullSummary{Ref: task.PullRef{Number: 230}, URL: url, Title: "Cache the price list", Author: task.Account{Login: "colleague"}}
		f.Rest.Board.Requests = []task.ReviewRequest{{Project: "shop", Pull: pull}}
	}, func(c *cockpit) {
		c.press("/ Cache enter")
		c.sees("colleague asks for your review")
		c.press("=")
		c.sees("has no task yet")
		c.press("v")
		c.did("Review 1 " + url)
	})
}

func TestAReviewerIsNotOfferedTheAuthorsWork(t *testing.T) {
	scene(t, func(f *fake) {
		t := f.Task(sample.Criticised)
		t.State, t.Owned, t.PR.Theirs, t.Reviewing = task.InReview, false, true, task.Reviewing{Head: t.PR.Head}
	}, func(c *cockpit) {
		c.choose(sample.Criticised)
		for _, key := range []string{"D", "M", "s"} {
			c.press(key)
			c.sees("You are the reviewer")
			c.press("esc")
		}
		c.press("a")
		c.sees("read the issue and the code")
		c.lacks("diagnose the failed checks")
		c.lacks("sdlc")
		c.did()
	})
}
