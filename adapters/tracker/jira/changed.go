package jira

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/task"
)

// A change is dated by halving the time in which it came: to the second, or after a night to half a minute.
const (
	finestDating = time.Second
	mostHalvings = 10
)

// history asks about one issue's changes of status. acli prints no changelog, so JQL's CHANGED is
// the only view of them, and it answers only yes or no.
type history struct {
	session
	key task.IssueKey
}

// noteStatuses gives a signal to each named status that the issue has entered since it was known,
// also if it has left again or was there before.
func (s session) noteStatuses(ctx context.Context, issue *task.Issue, statusID string, known task.Issue, names []string) error {
	if len(names) == 0 {
		return nil
	}
	h := history{s, issue.Ref.Key}
	if issue.Status == known.Status {
		if moved, err := h.changed(ctx, "FROM "+literal(statusID), known.Updated); err != nil || !moved {
			return err
		}
	}
	var entered []task.Signal
	for _, name := range names {
		value := literal(name)
		if strings.EqualFold(name, issue.Status) {
			name, value = issue.Status, literal(statusID) // JQL may not know the name in the user's language
		}
		at, err := h.lastTime(ctx, "TO "+value, known.Updated, issue.Updated)
		if err != nil {
			return err
		}
		if !at.IsZero() && !slices.ContainsFunc(entered, func(s task.Signal) bool { return strings.EqualFold(s.Text, name) }) {
			entered = append(entered, task.Signal{Kind: task.StatusEntered, Text: name, At: at})
		}
	}
	issue.Signals = append(issue.Signals, entered...)
	return nil
}

// changed says no where Jira refuses the question, as it does for a status that it does not know.
// What is left then is the difference between two observations.
func (h history) changed(ctx context.Context, how string, after time.Time) (bool, error) {
	jql := fmt.Sprintf("key = %s AND status CHANGED %s AFTER %d", literal(h.key), how, after.UnixMilli()+1)
	items, err := h.search(ctx, jql, "--limit=1")
	if _, refused := errors.AsType[*refusedError](err); refused {
		return false, nil
	}
	return len(items) > 0, err
}

// lastTime is the latest that the last such change in a span can have come, or zero if there was none.
func (h history) lastTime(ctx context.Context, how string, from, to time.Time) (time.Time, error) {
	if happened, err := h.changed(ctx, how, from); err != nil || !happened {
		return time.Time{}, err
	}
	// Most often the change is the issue's last edit, which the first guess settles.
	guess := to.Add(-finestDating)
	for range mostHalvings + 1 {
		if to.Sub(from) <= finestDating {
			break
		}
		later, err := h.changed(ctx, how, guess)
		if err != nil {
			return time.Time{}, err
		}
		if later {
			from = guess
		} else {
			to = guess
		}
		guess = from.Add(to.Sub(from) / 2).Truncate(time.Millisecond)
	}
	return to, nil
}
