package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/tracker"
)

const (
	mostLinked = 5
	mostPages  = 3
	mentions   = "mentions"
)

// Related reads the issues and wiki pages that an issue points to. With an error it still gives what it has read.
func (o *Observer) Related(ctx context.Context, issue task.IssueText, scope tracker.Scope) (related task.Related, _ error) {
	issues, err := o.trackers.For(issue.Ref)
	if err != nil {
		return related, err
	}
	links, err := linksOf(ctx, issues, issue, scope)
	failures := []error{err}
	for _, link := range links[:min(len(links), mostLinked)] {
		linked, err := issues.Read(ctx, link.Ref)
		switch {
		case err == nil:
			related.Issues = append(related.Issues, task.LinkedIssue{Relation: link.Relation, IssueText: linked})
		case link.Relation != mentions || !errors.Is(err, fault.ErrNotFound): // a mention may only look like one
			failures = append(failures, fmt.Errorf("%s: %w", link.Ref.Key, err))
		}
	}
	if wiki, has := issues.(tracker.Wiki); has {
		related.Pages, err = wiki.Pages(ctx, issue, mostPages)
		failures = append(failures, err)
	}
	return related, errors.Join(failures...)
}

// linksOf lists the tracker's own links, then the mentions. It leaves out the issue's parents, which come with it.
func linksOf(ctx context.Context, issues tracker.Tracker, issue task.IssueText, scope tracker.Scope) (links []task.IssueLink, err error) {
	var all []task.IssueLink
	if linker, is := issues.(tracker.Linker); is {
		all, err = linker.Links(ctx, issue.Ref)
	}
	scope.Repo = issue.Ref.Repo
	for _, ref := range issues.Mentioned("", "", issue.Written(), scope) {
		// Anybody may write a comment, and must not get to have another organisation's issue read with the user's login.
		if strings.EqualFold(ref.Repo.Owner, issue.Ref.Repo.Owner) && (ref.Site == "" || strings.EqualFold(ref.Site, issue.Ref.Site)) {
			all = append(all, task.IssueLink{Relation: mentions, Ref: ref})
		}
	}
	known := []task.IssueRef{issue.Ref}
	for _, parent := range issue.Parents {
		known = append(known, parent.Ref)
	}
	for _, link := range all {
		if !slices.ContainsFunc(known, link.Ref.Is) {
			known, links = append(known, link.Ref), append(links, link)
		}
	}
	return links, err
}
