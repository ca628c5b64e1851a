package github_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pablo/adapters/forge/github"
	"pablo/adapters/forge/github/githubtest"
	"pablo/core/expect"
	"pablo/core/lists"
	"pablo/core/task"
)

func TestALongDiscussionIsReadAgainInFewRequests(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	pull.SetChecks(shards(300)...)
	remark := func(state task.ReviewState, line int) {
		pull.Review("reviewer-a", state, "", githubtest.Inline{Path: "a.go", Line: line, Body: fmt.Sprint("About line ", line)})
	}
	for i := range 250 {
		pull.Comment("reviewer-b", fmt.Sprint("Note ", i))
		remark(map[bool]task.ReviewState{true: task.ReviewApproved, false: task.ReviewCommented}[i == 120], i+1)
	}
	w.refetchAfter(pull, []change{
		{"a comment", func() { pull.Comment("reviewer-a", "Still wanted?") }, 3},
		{"a new thread, and a reply in an old one", func() { remark(task.ReviewCommented, 900); remark(task.ReviewCommented, 120) }, 3},
		{"old threads resolved, and an old approval dismissed", func() { pull.Resolve(); pull.DismissReviews() }, 3},
		{"an old thread deleted for a new one", func() { pull.DeleteThread("a.go", 100); remark(task.ReviewCommented, 901) }, 0},
		{"more than a page of comments", func() {
			for range 101 {
				pull.Comment("reviewer-b", "And another.")
			}
		}, 0},
	})
}

func TestManyChecksAreReadAgainOnlyIfTheyMayHaveChanged(t *testing.T) {
	w := standInWorld(t)
	pull, checks := w.pull(), shards(500)
	for i := range checks {
		checks[i].State = task.CheckSuccess
	}
	pull.SetChecks(checks...)
	w.refetchAfter(pull, []change{
		{"a comment", func() { pull.Comment("reviewer-a", "Still wanted?") }, 1},
		{"a check on a later page fails", func() { checks[250].State = task.CheckFailure; pull.SetChecks(checks...) }, 0},
		{"one begins again", func() { checks[150].State = task.CheckInProgress; pull.SetChecks(checks...) }, 0},
		{"it ends as another begins", func() {
			checks[150].State, checks[151].State = task.CheckSuccess, task.CheckInProgress
			pull.SetChecks(checks...)
		}, 0},
	})
}

func TestAMiddlingDiscussionWithRunningChecksTakesTwoRequests(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	for line := range 80 {
		pull.Review("reviewer-a", task.ReviewCommented, "", githubtest.Inline{Path: "a.go", Line: line + 1, Body: "Why?"})
	}
	checks := shards(300)
	checks[150].State = task.CheckInProgress
	pull.SetChecks(checks...)
	w.refetchAfter(pull, []change{
		{"a comment", func() { pull.Comment("reviewer-a", "Still wanted?") }, 2},
		{"a reply in an old thread", func() {
			pull.Review("reviewer-b", task.ReviewCommented, "", githubtest.Inline{Path: "a.go", Line: 30, Body: "Because."})
		}, 2},
		{"that reply deleted for another", func() {
			pull.DeleteReply("a.go", 30)
			pull.Review("reviewer-a", task.ReviewCommented, "", githubtest.Inline{Path: "a.go", Line: 30, Body: "Still, why?"})
		}, 2},
		{"a check fails", func() { checks[150].State = task.CheckFailure; pull.SetChecks(checks...) }, 2},
	})
}

func TestChecksThatAreReadFromBothEndsComeOnceEach(t *testing.T) {
	w := standInWorld(t)
	for _, count := range []int{201, 300, 301} {
		pull, checks := w.pull(), shards(count)
		pull.SetChecks(checks...)
		got := lists.Map(w.fetch(pull.Ref()).Checks, func(check task.Check) string { return check.Name })
		expect.Equal(t, got, lists.Map(checks, func(check githubtest.Check) string { return check.Name }))
	}
}

type change struct {
	name string
	make func()
	// most is how many requests it may take to read, or zero for any number.
	most int
}

// refetchAfter checks that, after each change, building on what was known gives what a full fetch does.
func (w *world) refetchAfter(pull *githubtest.Pull, changes []change) {
	t, known := w.t, w.fetch(pull.Ref())
	for _, change := range changes {
		change.make()
		before := w.Requests()
		got, err := task.Only(github.NewForge(w.options).Refetch(t.Context(), githubtest.Host, []task.PullRef{pull.Ref()}, []*task.PullRequest{&known}))
		expect.OK(t, err)
		if requests := w.Requests() - before; change.most > 0 && requests > change.most {
			t.Errorf("%s: %d requests", change.name, requests)
		}
		known = w.fetch(pull.Ref())
		got.Fetched = known.Fetched
		if diff := cmp.Diff(known, got); diff != "" {
			t.Errorf("%s: -fetched +refetched:\n%s", change.name, diff)
		}
	}
}
