package github_test

import (
	"errors"
	"fmt"
	"testing"

	"pablo/adapters/forge/github/githubtest"
	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/tracker"
)

func TestEveryPageOfIssuesIsRead(t *testing.T) {
	w := standInWorld(t)
	issue := w.app.AddIssue("Round the total", "")
	ref := issueRef(w.app.Name(), issue.Number())
	issue.Label("tester", "broken")
	since := w.Now()
	for i := range 120 {
		issue.Comment("tester", fmt.Sprint(i))
		w.app.AddIssue("More", "")
	}
	read, err := w.Tracker().Read(t.Context(), ref)
	expect.OK(t, err)
	observed, err := w.Tracker().Observe(t.Context(), []tracker.Watch{{Ref: ref, Since: since}})
	expect.OK(t, err)
	assigned, err := w.Tracker().Assigned(t.Context(), []tracker.Scope{{Repo: w.app.Name()}})
	expect.OK(t, err)
	equal(t, "comments, signals and issues", []int{len(read.Comments), len(observed[0].Value.Signals), len(assigned[0].Value)}, []int{120, 121, 121})
	equal(t, "the oldest signal", observed[0].Value.Signals[0], task.Signal{Kind: task.LabelAdded, Text: "broken", Author: task.Account{Login: "tester"}, At: since})
}

func TestReadingAPullRequestPointsToAdopt(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	for _, text := range []string{pull.URL(), "#1"} {
		ref, _ := w.Tracker().Parse(text, tracker.Scope{Repo: w.app.Name()})
		_, err := w.Tracker().Read(t.Context(), ref)
		expect.Fails(t, err, "`pablo adopt "+pull.URL()+"`")
		equal(t, "whether there is no such issue", errors.Is(err, fault.ErrNotFound), true)
	}
}

func TestParentsThatCannotBeReadAreLeftOut(t *testing.T) {
	w := standInWorld(t)
	plans := w.AddRepo("acme/plans", "")
	w.app.AddIssue("Round the total", "").SetParent(plans.AddIssue("Checkout", ""))
	parents := func() int {
		issue, err := w.Tracker().Read(t.Context(), issueRef(w.app.Name(), 1))
		expect.OK(t, err)
		return len(issue.Parents)
	}
	equal(t, "with one in another repository", parents(), 1)
	w.Fail(githubtest.When("parent{", reply(200, `{"errors":[{"path":["query Pablo","q0"],"message":"Field 'parent' doesn't exist on type 'Issue'"}]}`)))
	equal(t, "on a server from before sub-issues", parents(), 0)
	w.Fail(nil)
	plans.SetGone(true)
	equal(t, "with that repository gone", parents(), 0)
}

func TestDoneMeansClosed(t *testing.T) {
	w := standInWorld(t)
	issue := w.app.AddIssue("Round the total", "")
	for range 2 {
		_, err := w.Tracker().SetStatus(t.Context(), issueRef(w.app.Name(), 1), "Done")
		expect.OK(t, err)
	}
	equal(t, "whether it is open", issue.IsOpen(), false)
	equal(t, "the changes", w.Mutations(), []githubtest.Mutation{githubtest.ClosedIssue})
}

func TestAnotherTrackersKeyIsNeverSent(t *testing.T) {
	w := standInWorld(t)
	_, err := w.Tracker().Read(t.Context(), task.IssueRef{Key: "SHOP-4", Repo: w.app.Name()})
	expect.Fails(t, err, `"SHOP-4" is not a GitHub issue`)
	equal(t, "the requests", w.Requests(), 0)
}
