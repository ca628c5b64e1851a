package gitlab

import (
	"context"
	"errors"
	"slices"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

var (
	_ tracker.Linker = (*Issues)(nil)
	_ tracker.Wiki   = (*Issues)(nil)

	wikiAddress = text.Pattern(`https?://[^\s<>()\[\]"]+/-/wikis/[^\s<>()\[\]"#?]*[^\s<>()\[\]"#?.,;:!]`)
)

// Links lists an issue's linked items.
func (i *Issues) Links(ctx context.Context, ref task.IssueRef) (links []task.IssueLink, _ error) {
	linked, err := get[[]linkedIssue](ctx, i.client, ref.Repo, issuePath(ref)+"/links")
	for _, other := range linked {
		if to, is := other.ref(ref.Repo); is {
			links = append(links, task.IssueLink{Relation: inWords(other.LinkType), Ref: to})
		}
	}
	return links, forgekit.About(issueName(ref), err)
}

// Pages reads the pages that an issue links to in the wikis of projects on its own server.
func (i *Issues) Pages(ctx context.Context, issue task.IssueText, limit int) (pages []task.Page, failed error) {
	var tried []string
	for _, address := range wikiAddress().FindAllString(issue.Written(), -1) {
		repo, below, is := pageAt(address, []task.Host{issue.Ref.Repo.Host})
		if !is || len(tried) >= limit || slices.Contains(tried, address) {
			continue
		}
		tried = append(tried, address)
		read, err := get[struct{ Title, Content string }](ctx, i.client, repo, "/wikis/"+segment(strings.Join(below[1:], "/")))
		failed = errors.Join(failed, forgekit.About(address, err))
		if err == nil {
			pages = append(pages, task.Page{Title: text.Line(read.Title), URL: address, Body: text.Clean(read.Content)})
		}
	}
	return pages, failed
}
