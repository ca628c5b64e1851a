package jira

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"pablo/adapters/tracker/trackerkit"
	"pablo/core/task"
	"pablo/core/text"
)

// item is an issue as acli prints it. A search fills only the listedFields.
type item struct {
	ID, Key string
	Fields  struct {
		Summary     string
		Status      struct{ ID, Name string }
		Labels      []string
		Updated     instant
		Description node
		Parent      struct{ Key task.IssueKey }
		Comment     struct {
			Total    int
			Comments []comment
		}
	}
}

func (i item) whole() bool {
	_, keyed := trackerkit.Key(i.Key)
	return keyed && i.ID != "" && i.Fields.Status.Name != ""
}

// issue builds its own link, since an item's "self" may be on a host inside Atlassian.
func (i item) issue(site string) task.Issue {
	issue := task.Issue{
		Ref:     task.IssueRef{Tracker: task.JiraTracker, Key: task.IssueKey(i.Key), Site: site, ID: text.Line(i.ID)},
		URL:     "https://" + site + "/browse/" + i.Key,
		Title:   text.Line(i.Fields.Summary),
		Status:  text.Line(i.Fields.Status.Name),
		Updated: i.Fields.Updated.Time,
	}
	for _, label := range i.Fields.Labels {
		issue.Labels = append(issue.Labels, text.Line(label))
	}
	slices.Sort(issue.Labels) // a search and a view need not agree on their order
	return issue
}

// instant is a time in Jira's format, whose zone has no colon.
type instant struct{ time.Time }

func (i *instant) UnmarshalJSON(raw []byte) error {
	var written string
	if err := json.Unmarshal(raw, &written); err != nil || written == "" {
		return err
	}
	at, err := time.Parse("2006-01-02T15:04:05Z0700", written)
	if err != nil {
		at, err = time.Parse(time.RFC3339, written)
	}
	i.Time = at.UTC()
	return err
}

// comment has no time if it comes from the list of comments.
type comment struct {
	// ID rises with time.
	ID      int64 `json:",string"`
	Author  author
	Created instant
	Body    node
}

// author is an account in a view, and a bare name in the list of comments.
type author task.Account

func (a *author) UnmarshalJSON(raw []byte) error {
	var account struct{ DisplayName, AccountType string }
	if json.Unmarshal(raw, &account.DisplayName) != nil {
		if err := json.Unmarshal(raw, &account); err != nil {
			return err
		}
	}
	*a = author{Login: task.Login(text.Line(account.DisplayName)), Bot: account.AccountType == "app"}
	return nil
}

// mergeComments puts both kinds in the order of their writing, and prefers the dated form of each.
func mergeComments(dated, listed []comment) []comment {
	all := slices.Concat(dated, listed)
	slices.SortStableFunc(all, func(a, b comment) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(all, func(a, b comment) bool { return a.ID == b.ID })
}
