package jira

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"pablo/adapters/tracker/trackerkit"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

var (
	_ tracker.Linker = (*Tracker)(nil)
	_ tracker.Wiki   = (*Tracker)(nil)
)

// Links lists an issue's links, in the words of their direction.
func (t *Tracker) Links(ctx context.Context, ref task.IssueRef) ([]task.IssueLink, error) {
	if err := trackerkit.CheckKey(ref.Key); err != nil {
		return nil, err
	}
	var found struct {
		Fields struct {
			IssueLinks []struct {
				Type                      struct{ Inward, Outward string }
				InwardIssue, OutwardIssue struct{ Key task.IssueKey }
			}
		}
	}
	if err := decode(ctx, t.acli, &found, "jira", "workitem", "view", string(ref.Key), "--fields=issuelinks", "--json"); err != nil {
		return nil, err
	}
	var links []task.IssueLink
	for _, link := range found.Fields.IssueLinks {
		relation, key := link.Type.Outward, link.OutwardIssue.Key
		if key == "" {
			relation, key = link.Type.Inward, link.InwardIssue.Key
		}
		links = append(links, task.IssueLink{Relation: text.Line(relation), Ref: task.IssueRef{Tracker: task.JiraTracker, Key: key, Site: ref.Site}})
	}
	return links, nil
}

// Pages reads the Confluence pages on the issue's own site that its text links to. acli does not show
// those that are attached to the issue as links.
func (t *Tracker) Pages(ctx context.Context, issue task.IssueText, limit int) (pages []task.Page, _ error) {
	address := regexp.MustCompile(`(?i)https://` + regexp.QuoteMeta(issue.Ref.Site) + `/wiki/[^\s<>()\[\]"']*?(?:/pages/(?:edit(?:-v2)?/)?|[?&]pageId=)(\d+)`)
	var ids []string
	for _, match := range address.FindAllStringSubmatch(issue.Written(), -1) {
		if len(ids) < limit && !slices.Contains(ids, match[1]) {
			ids = append(ids, match[1])
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	// Confluence has a login of its own, and on another site the same id is another page.
	acli := t.acli
	acli.Service, acli.LogIn = "Confluence", "acli confluence auth login"
	status, err := acli.Run(ctx, "", "confluence", "auth", "status")
	if err != nil {
		return nil, err
	}
	if status.Failed || siteIn(status.Stdout) != issue.Ref.Site {
		return nil, fmt.Errorf("acli is not logged in to Confluence on %s; run `%s`", issue.Ref.Site, acli.LogIn)
	}
	var failures []error
	for _, id := range ids {
		page, err := readPage(ctx, acli, id)
		if err != nil {
			failures = append(failures, fmt.Errorf("the Confluence page %s: %w", id, err))
			continue
		}
		page.URL = "https://" + issue.Ref.Site + "/wiki/pages/viewpage.action?pageId=" + id
		pages = append(pages, page)
	}
	return pages, errors.Join(failures...)
}

func readPage(ctx context.Context, acli trackerkit.CLI, id string) (task.Page, error) {
	var found struct {
		Title string
		Body  struct {
			// The document is JSON inside a string.
			Document struct{ Value string } `json:"atlas_doc_format"`
		}
	}
	if err := decode(ctx, acli, &found, "confluence", "page", "view", "--id="+id, "--body-format=atlas_doc_format", "--json"); err != nil {
		return task.Page{}, err
	}
	var document node
	if json.Unmarshal([]byte(found.Body.Document.Value), &document) != nil {
		return task.Page{}, acli.Garbled([]byte(found.Body.Document.Value))
	}
	return task.Page{Title: text.Line(found.Title), Body: markdown(document)}, nil
}

// decode runs acli for a JSON answer.
func decode(ctx context.Context, acli trackerkit.CLI, into any, args ...string) error {
	reply, err := acli.Run(ctx, "", args...)
	switch {
	case err != nil:
		return err
	case reply.Failed:
		return acli.Explain(reason(reply))
	case json.Unmarshal(reply.Stdout, into) != nil:
		return acli.Garbled(reply.Stdout)
	}
	return nil
}
