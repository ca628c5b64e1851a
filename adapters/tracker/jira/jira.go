// Package jira reads and moves issues on Jira Cloud, only ever through Atlassian's acli, so that the
// user's own login applies and pablo holds no token.
package jira

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/adapters/catalog"
	"pablo/adapters/tracker/trackerkit"
	"pablo/core/task"
	"pablo/core/tracker"
)

const (
	program     = "acli"
	assignedJQL = "assignee = currentUser() AND statusCategory != Done ORDER BY updated DESC"
)

// Tracker is Jira. It is safe for concurrent use.
type Tracker struct {
	trackerkit.Keys
	acli trackerkit.CLI
}

var _ tracker.Tracker = (*Tracker)(nil)

// Describe is the tracker's entry in the catalog.
func Describe() catalog.Tracker {
	return catalog.Tracker{
		Name:    task.JiraTracker,
		Program: catalog.Program{Name: program},
		Open:    func(unset []string) tracker.Tracker { return New(trackerkit.Options{Unset: unset}) },
	}
}

// New starts no process: a missing acli shows at the first request.
func New(options trackerkit.Options) *Tracker {
	// Beside a slow search, acli may have to renew its login first.
	options.Timeout = cmp.Or(options.Timeout, time.Minute)
	return &Tracker{
		Keys: trackerkit.Keys{Tracker: task.JiraTracker, Locate: locate},
		acli: trackerkit.CLI{
			Options: options, Service: "Jira", Name: program,
			Download: "https://developer.atlassian.com/cloud/acli/", LogIn: "acli jira auth login",
		},
	}
}

// locate reads an issue's own page, and a board, a list or a queue that shows one.
func locate(address *url.URL) (site string, keys []string) {
	keys = []string{address.Query().Get("selectedIssue"), address.Query().Get("issueKey")}
	path := strings.Split(strings.Trim(address.Path, "/"), "/")
	for i, part := range path[:len(path)-1] {
		switch part {
		case "browse", "issues":
			keys = append(keys, path[i+1])
		case "queues", "portal":
			keys = append(keys, path[len(path)-1])
		}
	}
	return address.Hostname(), keys
}

// Login names the account and the site that acli is logged in to. Its error names the cure.
func (t *Tracker) Login(ctx context.Context, _ task.Host) (account string, err error) {
	s, err := open(ctx, t.acli)
	if err != nil {
		return "", err
	}
	// A token that has expired, or an acli that lacks a flag, may show only in a real request.
	if _, err := s.search(ctx, assignedJQL, "--limit=1"); err != nil {
		return "", err
	}
	return s.email + " on " + s.site, nil
}

// Reference holds the key, by which Jira's GitHub app finds the pull request, and a link for people.
func (t *Tracker) Reference(issue task.Issue, _ task.Repo) string {
	return fmt.Sprintf("Jira: [%s](%s)", issue.Ref.Key, issue.URL)
}

// Read fetches an issue with all its comments, and its parents likewise.
func (t *Tracker) Read(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	s, err := open(ctx, t.acli)
	if err != nil {
		return task.IssueText{}, err
	}
	return trackerkit.WithParents(ref, func(ref task.IssueRef) (task.IssueText, task.IssueRef, error) {
		found, issue, err := s.read(ctx, ref)
		written := task.IssueText{Issue: issue, Body: markdown(found.Fields.Description)}
		for _, c := range found.Fields.Comment.Comments {
			written.Comments = append(written.Comments, task.Comment{Author: task.Account(c.Author), At: c.Created.Time, Body: markdown(c.Body)})
		}
		return written, task.IssueRef{Key: found.Fields.Parent.Key}, err
	})
}

// read is a view with the comments that it leaves out of a long thread. The issue's memo is the id of the last.
func (s session) read(ctx context.Context, ref task.IssueRef) (item, task.Issue, error) {
	found, err := s.view(ctx, ref)
	thread := &found.Fields.Comment
	if err == nil && len(thread.Comments) < thread.Total {
		var listed []comment
		listed, err = s.listComments(ctx, found.Key)
		thread.Comments = mergeComments(thread.Comments, listed)
	}
	if err != nil {
		return item{}, task.Issue{}, err
	}
	var last int64
	for _, c := range thread.Comments {
		last = max(last, c.ID)
	}
	issue := found.issue(s.site)
	issue.Memo = strconv.FormatInt(last, 10)
	return found, issue, nil
}

// Assigned lists the user's open issues, the last edited first. A search does not say when that was.
func (t *Tracker) Assigned(ctx context.Context, scopes []tracker.Scope) ([]task.Result[[]task.Issue], error) {
	if len(scopes) == 0 {
		return nil, nil
	}
	s, err := open(ctx, t.acli)
	if err != nil {
		return nil, err
	}
	// The keys are applied here: in JQL, one that is mistyped would fail the search for every project.
	s.acli = s.acli.Patient()
	items, err := s.search(ctx, assignedJQL, "--paginate")
	if err != nil {
		return nil, err
	}
	results := make([]task.Result[[]task.Issue], len(scopes))
	for i, scope := range scopes {
		for _, found := range items {
			issue := found.issue(s.site)
			// An edit between two pages can show an issue on both.
			twice := slices.ContainsFunc(results[i].Value, func(other task.Issue) bool { return other.Ref.ID == issue.Ref.ID })
			if scope.Covers(issue.Ref.Key) && !twice {
				results[i].Value = append(results[i].Value, issue)
			}
		}
	}
	return results, nil
}

// SetStatus moves an issue, and believes only what it reads afterwards.
func (t *Tracker) SetStatus(ctx context.Context, ref task.IssueRef, status string) (changed bool, _ error) {
	s, err := open(ctx, t.acli)
	if err != nil {
		return false, err
	}
	before, err := s.view(ctx, ref)
	if err != nil || strings.EqualFold(before.Fields.Status.Name, status) {
		return false, err
	}
	refused := s.transition(ctx, before.Key, status)
	after, err := s.view(ctx, ref)
	switch now := after.Fields.Status; {
	case strings.EqualFold(now.Name, status):
		return true, nil
	case refused != nil:
		err = refused
	case err != nil:
	case now != before.Fields.Status:
		return true, nil // the name is a translation, or a rule of Jira's has moved it on; asking again would act twice
	default:
		err = fmt.Errorf("acli reported success, but it is still %q; look for a rule in Jira that moves it back", trackerkit.Quote(now.Name))
	}
	return false, fmt.Errorf("cannot move %s from %q to %q: %w", before.Key, trackerkit.Quote(before.Fields.Status.Name), status, err)
}
