// Package recap looks back over tasks' histories: the digest and the stats. It needs no network and no model.
package recap

import (
	"regexp"
	"strconv"
	"time"

	"pablo/core/board"
	"pablo/core/fault"
	"pablo/core/task"
)

// Record is all that the store has on one task. Lists are oldest first.
type Record struct {
	board.Card
	History []task.Transition
	Notes   []task.Note
}

// Period is a stretch of time that ends now.
type Period struct{ Since, Until time.Time }

// has puts no bound on the future, since the forge's clock may be ahead.
func (p Period) has(at time.Time) bool { return !at.Before(p.Since) }

// Concerns reports whether a task can have done anything in the period.
func (p Period) Concerns(t task.Task) bool { return t.Open() || p.has(t.Since) }

// mergedIn goes by when pablo saw the merge, so that none falls between two digests.
func (r Record) mergedIn(p Period) bool { return !r.Open() && r.Ending.Merged && p.has(r.Since) }

// Since finds where a period begins, given when it ends.
type Since func(now time.Time) time.Time

// LastWorkingDay is the start of yesterday, or after a weekend of Friday.
func LastWorkingDay(now time.Time) time.Time {
	day := startOfDay(now, -1)
	for day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
		day = startOfDay(day, -1)
	}
	return day
}

// LastMonth goes back 30 days.
func LastMonth(now time.Time) time.Time { return now.AddDate(0, 0, -30) }

// From begins at a set time.
func From(since time.Time) Since { return func(time.Time) time.Time { return since } }

func startOfDay(t time.Time, daysOn int) time.Time {
	year, month, day := t.Date()
	return time.Date(year, month, day+daysOn, 0, 0, 0, 0, t.Location())
}

// ParseSince reads "90m", "12h", "3d", "2w", "1d12h" or a date.
func ParseSince(words string) (Since, error) {
	if date, err := time.Parse(time.DateOnly, words); err == nil {
		return func(now time.Time) time.Time {
			return time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, now.Location())
		}, nil
	}
	parts := regexp.MustCompile(`^(?:(\d{1,4})w)?(?:(\d{1,5})d)?(\d.*)?$`).FindStringSubmatch(words)
	if parts != nil {
		weeks, _ := strconv.Atoi(parts[1]) // zero if left out
		days, _ := strconv.Atoi(parts[2])
		rest, err := time.ParseDuration(parts[3])
		days += 7 * weeks
		if (err == nil || parts[3] == "") && (days > 0 || rest > 0) {
			return func(now time.Time) time.Time { return now.AddDate(0, 0, -days).Add(-rest) }, nil
		}
	}
	return nil, fault.Usagef("--since takes a time such as 12h, 3d or 2w, or a date such as 2026-03-02, and not %q", words)
}
