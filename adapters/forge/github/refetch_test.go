package github_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pablo/adapters/forge/github"
	"pablo/adapters/forge/github/githubtest"
	"pablo/core/task"
)

func TestALongDiscussionIsReadAgainInThreeRequests(t *testing.T) {
	w := standInWorld(t)
	pull, checks := w.pull(), make([]githubtest.Check, 300)
	for i := range checks {
		checks[i] = githubtest.Check{Name: fmt.Sprint("shard ", i), State: task.CheckSuccess}
	}
	pull.SetChecks(checks...)
	remark := func(state task.ReviewState, line int) {
		pull.Review("reviewer-a", state, "", githubtest.Inline{Path: "a.go", Line: line, Body: fmt.Sprint("About line ", line)})
	}
	for i := range 250 {
		pull.Comment("reviewer-b", fmt.Sprint("Note ", i))
		remark(map[bool]task.ReviewState{true: task.ReviewApproved, false: task.ReviewCommented}[i == 120], i+1)
	}
	known := w.fetch(pull.Ref())
	for _, change := range []struct {
		name  string
		make  func()
		cheap bool
	}{
		{"a comment", func() { pull.Comment("reviewer-a", "Still wanted?") }, true},
		{"a new thread, and a reply in an old one", func() { remark(task.ReviewCommented, 900); remark(task.ReviewCommented, 120) }, true},
		{"old threads resolved, and an old approval dismissed", func() { pull.Resolve(); pull.DismissReviews() }, true},
		{"an old thread deleted for a new one", func() { pull.DeleteThread("a.go", 100); remark(task.ReviewCommented, 901) }, false},
		{"more than a page of comments", func() {
			for range 101 {
				pull.Comment("reviewer-b", "And another.")
			}
		}, false},
	} {
		change.make()
		before := w.Requests()
		got, err := task.Only(github.NewForge(w.options).Refetch(t.Context(), githubtest.Host, []task.PullRef{pull.Ref()}, []*task.Discussion{known.Discussion}))
		succeed(t, err)
		if requests := w.Requests() - before; change.cheap && requests > 3 {
			t.Errorf("%s: %d requests", change.name, requests)
		}
		known = w.fetch(pull.Ref())
		got.Fetched = known.Fetched
		if diff := cmp.Diff(known, got); diff != "" {
			t.Errorf("%s: -fetched +refetched:\n%s", change.name, diff)
		}
	}
}
