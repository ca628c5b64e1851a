package gitlab_test

import (
	"fmt"
	"testing"
	"time"

	"pablo/adapters/forge/gitlab/gitlabtest"
	"pablo/core/expect"
	"pablo/core/task"
	"pablo/core/tracker"
)

func TestAddresses(t *testing.T) {
	w := newWorld(t)
	const at = "https://git.example.com/lab/"
	for text, want := range map[string]string{
		"12":                                 "git.example.com/lab acme/platform/app #12",
		"acme/a/b/c#3":                       "git.example.com/lab acme/a/b/c #3",
		at + "acme/a/b/-/issues/3#note":      "git.example.com/lab acme/a/b #3",
		at + "acme/b/-/work_items/3?x":       "git.example.com/lab acme/b #3",
		"gitlab.com/acme/b/-/issues/3":       "gitlab.com acme/b #3",
		"!12":                                "",
		"acme/../b#3":                        "",
		at + "groups/acme/-/work_items/3":    "",
		at + "acme/b/-/merge_requests/3":     "",
		"https://github.com/acme/b/issues/3": "",
		"https://elsewhere.example.com/acme/b/-/issues/3": "",
	} {
		got := ""
		if ref, is := w.issues.Parse(text, tracker.Scope{Repo: w.app.Repo()}); is {
			got = fmt.Sprint(ref.Repo.Host, " ", ref.Repo, " ", ref.Key)
		}
		equal(t, text, got, want)
	}
	for address, want := range map[string]task.Repo{
		at + "acme/a/b/-/merge_requests/7/diffs":                {Host: host, Owner: "acme/a", Name: "b"},
		"http://new.example.com:8080/acme/b/-/merge_requests/7": {Host: "new.example.com:8080", Owner: "acme", Name: "b"},
		"https://github.com/acme/b/pull/7":                      {},
	} {
		ref, _ := w.forge.ParsePull(address)
		equal(t, address, ref.Repo, want)
	}
}

func TestALabelIsAStatus(t *testing.T) {
	w := newWorld(t)
	w.app.Labels = []string{"workflow::Doing", "workflow::In review", "a::QA", "b::QA", "bug"}
	issue := w.app.AddIssue("Round the total", "")
	issue.Label("planner", "bug", true)
	ref := w.issueRef(issue.IID)
	for _, step := range []struct {
		status  string
		changes bool
	}{{"doing", true}, {"In review", true}, {"workflow::in review", false}} {
		changed, err := w.issues.SetStatus(t.Context(), ref, step.status)
		expect.OK(t, err)
		equal(t, "a change to "+step.status, changed, step.changes)
	}
	equal(t, "the labels", issue.Labels, []string{"bug", "workflow::In review"})
	seen, err := task.Only(w.issues.Observe(t.Context(), []tracker.Watch{{Ref: ref, Since: time.Unix(1, 0), Statuses: []string{"In review", "closed"}}}))
	expect.OK(t, err)
	last := seen.Signals[len(seen.Signals)-1]
	equal(t, "the status, and the last signal", []string{seen.Status, string(last.Kind), last.Text}, []string{"In review", "status", "In review"})

	_, err = w.issues.SetStatus(t.Context(), ref, "QA")
	expect.Fails(t, err, "a::QA or b::QA")
	_, err = w.issues.SetStatus(t.Context(), ref, "Done")
	expect.OK(t, err)
	equal(t, "the state", issue.State, "closed")
}

func TestWhatAnIssuePointsTo(t *testing.T) {
	w := newWorld(t)
	wiki := "https://git.example.com/lab/acme/platform/app/-/wikis/"
	w.app.Wiki = map[string]string{"specs/totals": "Half up."}
	epic, other := w.app.AddIssue("Checkout", "All of it."), w.app.AddIssue("Invoices", "")
	issue := w.app.AddIssue("Round the total", "See ("+wiki+"specs/totals), "+wiki+"gone and https://elsewhere.example.com/a/b/-/wikis/home.")
	epic.Epic, issue.Parent, issue.Blocks = true, epic, []*gitlabtest.Issue{other}

	read, err := w.issues.Read(t.Context(), w.issueRef(issue.IID))
	expect.OK(t, err)
	equal(t, "the parents", each(read.Parents, func(p task.IssueText) string { return fmt.Sprint(p.Ref.Key, " ", p.Status, " ", p.Body) }), []string{"&1 open All of it."})
	links, err := w.issues.Links(t.Context(), read.Ref)
	expect.OK(t, err)
	equal(t, "the links", links, []task.IssueLink{{Relation: "blocks", Ref: w.issueRef(other.IID)}})
	pages, err := w.issues.Pages(t.Context(), read, 5)
	expect.Fails(t, err, wiki+"gone: not found")
	equal(t, "the pages", pages, []task.Page{{Title: "specs/totals", URL: wiki + "specs/totals", Body: "Half up."}})

	m := w.own()
	m.Description = w.issues.Reference(read.Issue, w.app.Repo())
	pull, err := task.Only(w.forge.Fetch(t.Context(), host, []task.PullRef{m.Ref()}))
	expect.OK(t, err)
	equal(t, "what a merge request closes", pull.Written().Closes, []task.IssueRef{w.issueRef(issue.IID)})
}
