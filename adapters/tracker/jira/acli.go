package jira

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"pablo/adapters/tracker/trackerkit"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
)

// Search refuses most fields, "updated" among them, and gives nulls if asked for the key alone.
const (
	listedFields = "key,summary,status,labels"
	viewedFields = "summary,status,labels,updated,description,comment,parent"
)

// session is acli with the account that it was found to be logged in to.
type session struct {
	acli        trackerkit.CLI
	site, email string
}

// open comes before all else: acli has one current account, which the user may switch at any time,
// and its other commands do not say when there is none.
func open(ctx context.Context, acli trackerkit.CLI) (session, error) {
	reply, err := acli.Run(ctx, "", "jira", "auth", "status")
	if err != nil {
		return session{}, err
	}
	if reply.Failed {
		return session{}, acli.Explain(reason(reply))
	}
	s := session{acli: acli, site: siteIn(reply.Stdout), email: statusField(reply.Stdout, "Email")}
	if s.site == "" {
		return session{}, acli.Garbled(reply.Stdout)
	}
	return s, nil
}

// statusField reads a line of what `auth status` prints.
func statusField(status []byte, name string) string {
	for line := range strings.Lines(string(status)) {
		if value, is := strings.CutPrefix(text.Line(line), name+": "); is {
			return value
		}
	}
	return ""
}

func siteIn(status []byte) string {
	return strings.ToLower(strings.Trim(strings.TrimPrefix(statusField(status, "Site"), "https://"), "/"))
}

// reason is why acli failed, which it sometimes prints on stdout.
func reason(reply trackerkit.Reply) string {
	if text.Says(reply.Stderr, "command execution failed", "exited with status") && len(bytes.TrimSpace(reply.Stdout)) > 0 {
		return string(reply.Stdout)
	}
	return reply.Stderr
}

// refusedError is a search that Jira would not run.
type refusedError struct{ said string }

func (e *refusedError) Error() string {
	return fmt.Sprintf("Jira refused a search: %s; update acli", trackerkit.Quote(e.said))
}

// search lists what the JQL matches. bound is --paginate or a --limit, without which acli stops at 30.
func (s session) search(ctx context.Context, jql, bound string) ([]item, error) {
	reply, err := s.acli.Run(ctx, "", "jira", "workitem", "search", "--jql="+jql, "--fields="+listedFields, bound, "--json")
	switch said := reason(reply); {
	case err != nil:
		return nil, err
	case reply.Failed && text.Says(said, "jql query", "does not exist", "is invalid", "not allowed"):
		return nil, &refusedError{said}
	case reply.Failed:
		return nil, s.acli.Explain(said)
	}
	// No match may print nothing at all, and pages may come one after another.
	var items []item
	for pages := json.NewDecoder(bytes.NewReader(reply.Stdout)); ; {
		var page []item
		if err := pages.Decode(&page); errors.Is(err, io.EOF) {
			return items, nil
		} else if err != nil {
			return nil, s.acli.Garbled(reply.Stdout)
		}
		for _, found := range page {
			if !found.whole() {
				return nil, s.acli.Garbled(reply.Stdout)
			}
		}
		items = append(items, page...)
	}
}

// view reads one issue, also by a key that it had before it moved.
func (s session) view(ctx context.Context, ref task.IssueRef) (item, error) {
	if ref.Site != "" && ref.Site != s.site {
		return item{}, fmt.Errorf("%s is on %s, but acli is logged in to %s; run `acli jira auth switch --site %[2]s`, or `%[4]s`",
			ref.Key, ref.Site, s.site, s.acli.LogIn)
	}
	if err := trackerkit.CheckKey(ref.Key); err != nil {
		return item{}, err
	}
	reply, err := s.acli.Run(ctx, "", "jira", "workitem", "view", string(ref.Key), "--fields="+viewedFields, "--json")
	var found item
	// For an issue that has moved, acli prints all of it and then fails.
	whole := json.Unmarshal(reply.Stdout, &found) == nil && found.whole() && !found.Fields.Updated.IsZero()
	switch {
	case err != nil:
		return item{}, err
	case whole && (ref.ID == "" || ref.ID == found.ID):
		return found, nil
	case whole, reply.Failed && text.Says(reason(reply), "does not exist"):
		return item{}, fmt.Errorf("%s was %w on %s; check the key, and that %s may see it", ref.Key, fault.ErrNotFound, s.site, s.email)
	case reply.Failed:
		return item{}, s.acli.Explain(reason(reply))
	}
	return item{}, s.acli.Garbled(reply.Stdout)
}

// listComments gives every comment, oldest first, but with no time and its text flattened.
func (s session) listComments(ctx context.Context, key string) ([]comment, error) {
	reply, err := s.acli.Patient().Run(ctx, "", "jira", "workitem", "comment", "list", "--key="+key, "--paginate", "--json")
	if err != nil {
		return nil, err
	}
	if reply.Failed {
		return nil, s.acli.Explain(reason(reply))
	}
	var comments []comment
	for pages := json.NewDecoder(bytes.NewReader(reply.Stdout)); pages.More(); {
		var page struct{ Comments []comment }
		if pages.Decode(&page) != nil {
			return nil, s.acli.Garbled(reply.Stdout)
		}
		comments = append(comments, page.Comments...)
	}
	return comments, nil
}

// transition asks for a move. acli exits 0 also when Jira has refused it.
func (s session) transition(ctx context.Context, key, status string) error {
	reply, err := s.acli.Run(ctx, "", "jira", "workitem", "transition", "--key="+key, "--status="+status, "--yes", "--json")
	var outcome struct {
		Results []struct{ Status, Message string }
	}
	told := json.Unmarshal(reply.Stdout, &outcome) == nil && len(outcome.Results) == 1
	switch {
	case err != nil:
		return err
	case told && outcome.Results[0].Status == "SUCCESS":
		return nil
	case told:
		return fmt.Errorf("%s; check the status's name, and that the workflow allows this step", trackerkit.Quote(outcome.Results[0].Message))
	case reply.Failed:
		return s.acli.Explain(reason(reply))
	}
	return s.acli.Garbled(reply.Stdout)
}
