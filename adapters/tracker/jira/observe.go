package jira

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/adapters/tracker/trackerkit"
	"pablo/core/task"
	"pablo/core/tracker"
)

// Observe asks one search which issues are as they were, and views the others.
func (t *Tracker) Observe(ctx context.Context, watches []tracker.Watch) ([]task.Result[task.Issue], error) {
	if len(watches) == 0 {
		return nil, nil
	}
	s, err := open(ctx, t.acli)
	if err != nil {
		return nil, err
	}
	return trackerkit.Poll{Unchanged: s.unchanged, Look: s.look}.Observe(ctx, watches)
}

// literal is a text as a JQL string.
func literal[S ~string](s S) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(string(s)) + `"`
}

// unchanged searches for the issues that have not been edited. Times are given in milliseconds
// since the epoch, since Jira reads a written date in the user's zone.
func (s session) unchanged(ctx context.Context, known []task.Issue) ([]string, error) {
	known = slices.DeleteFunc(slices.Clone(known), func(issue task.Issue) bool { return issue.Ref.Site != s.site })
	if len(known) == 0 {
		return nil, nil
	}
	clauses := make([]string, len(known))
	for i, issue := range known {
		clauses[i] = fmt.Sprintf("(key = %s AND updated <= %d)", literal(issue.Ref.Key), issue.Updated.UnixMilli())
	}
	items, err := s.search(ctx, strings.Join(clauses, " OR "), "--limit="+strconv.Itoa(len(known)))
	if refused, is := errors.AsType[*refusedError](err); is {
		// One issue that was deleted fails the search for all, and is named for it.
		rest := slices.DeleteFunc(known, func(issue task.Issue) bool { return strings.Contains(refused.said, "'"+string(issue.Ref.Key)+"'") })
		if len(rest) < len(clauses) {
			return s.unchanged(ctx, rest)
		}
	}
	var ids []string
	for _, found := range items {
		now := found.issue(s.site)
		if slices.ContainsFunc(known, func(was task.Issue) bool {
			return was.Ref == now.Ref && was.Status == now.Status && slices.Equal(was.Labels, now.Labels)
		}) {
			ids = append(ids, now.Ref.ID)
		}
	}
	return ids, err
}

func (s session) look(ctx context.Context, watch tracker.Watch) (task.Issue, error) {
	found, issue, err := s.read(ctx, watch.Ref)
	if err != nil || watch.Since.IsZero() {
		return issue, err
	}
	// At first sight its labels are news, and its status only if Jira says that it has changed.
	known := task.Issue{Status: issue.Status, Updated: watch.Since.Add(-time.Millisecond)}
	if watch.Known != nil {
		known = *watch.Known
	}
	noteComments(&issue, found.Fields.Comment.Comments, known)
	if issue.Updated.After(known.Updated) {
		if err := s.noteStatuses(ctx, &issue, found.Fields.Status.ID, known, watch.Statuses); err != nil {
			return task.Issue{}, err
		}
	}
	trackerkit.NoteDifferences(&issue, known)
	return issue, nil
}

// noteComments makes signals of the comments. One that Jira gave no time for is dated like a label.
func noteComments(issue *task.Issue, comments []comment, known task.Issue) {
	lastKnown, _ := strconv.ParseInt(known.Memo, 10, 64) // zero at first sight
	latest := issue.Updated
	for _, c := range slices.Backward(comments) {
		if !c.Created.IsZero() {
			latest = c.Created.Time
		} else if c.ID <= lastKnown {
			continue
		}
		issue.Signals = append(issue.Signals, task.Signal{Kind: task.Commented, Text: plainText(c.Body), Author: task.Account(c.Author), At: latest})
	}
	slices.Reverse(issue.Signals)
	if slices.ContainsFunc(comments, func(c comment) bool { return c.Created.IsZero() }) {
		shown := slices.Clone(issue.Signals)
		trackerkit.Recall(issue, &known, func(old task.Signal) bool {
			return old.Kind == task.Commented && !slices.ContainsFunc(shown, func(s task.Signal) bool { return s.At.Equal(old.At) })
		})
	}
}
