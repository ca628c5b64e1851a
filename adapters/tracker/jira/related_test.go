package jira_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pablo/adapters/tracker/jira"
	"pablo/core/task"
)

func TestLinksAreInTheWordsOfTheirDirection(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first, middle, last := w.AddIssue("Fill", ""), w.AddIssue("Boil", ""), w.AddIssue("Pour", "")
	w.Block(first, middle)
	w.Block(middle, last)
	links, err := jira.New(w.Options()).Links(t.Context(), middle)
	if err != nil || len(links) != 2 || links[0].Relation != "is blocked by" || !links[0].Ref.Is(first) || links[1].Relation != "blocks" || !links[1].Ref.Is(last) {
		t.Errorf("got %+v, %v", links, err)
	}
}

func TestPagesAreThoseOnTheIssuesOwnSite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	issues := jira.New(w.Options())
	issue, err := issues.Read(t.Context(), w.AddIssue("Boil", ""))
	if err != nil {
		t.Fatal(err)
	}
	wiki := "https://" + issue.Ref.Site + "/wiki/"
	issue.Body = "See [this](" + wiki + "spaces/TEA/pages/11/Kettles), " + wiki + "spaces/TEA/pages/11 and https://other.atlassian.net/wiki/spaces/A/pages/22"
	issue.Comments = []task.Comment{{Body: wiki + "pages/viewpage.action?pageId=33"}}
	if _, err := issues.Pages(t.Context(), issue, 3); err == nil || !strings.Contains(err.Error(), "acli confluence auth login") {
		t.Errorf("logged out of Confluence: %v", err)
	}

	w.SetPages(map[string]string{"11": "Boil at 100.", "22": "Another site's."})
	pages, err := issues.Pages(t.Context(), issue, 3)
	want := []task.Page{{Title: "Page 11", URL: wiki + "pages/viewpage.action?pageId=11", Body: "Boil at 100."}}
	if diff := cmp.Diff(want, pages); diff != "" || err == nil || !strings.Contains(err.Error(), "page 33") {
		t.Errorf("%v\n%s", err, diff)
	}
}
