package task

import (
	"maps"
	"time"
)

// Shared is the stored state that is not about a single task.
type Shared struct {
	Polled  time.Time             `json:"polled,omitzero"`
	Sources map[SourceName]Source `json:"sources,omitempty"`
	// Syncs is how each project's scheduled sync has gone.
	Syncs map[Project]Source `json:"syncs,omitempty"`
	// Notices are standing conditions, each said once rather than on every task.
	Notices map[NoticeKey]string `json:"notices,omitempty"`
	Pause   *Pause               `json:"pause,omitempty"`
	Spend   Spend                `json:"spend,omitzero"`
	// Present is when the user last pressed a key in a cockpit, to within a few minutes.
	Present time.Time      `json:"present,omitzero"`
	Reviews ReviewRequests `json:"reviews,omitzero"`
	// Starting are the worktrees of starts that are under way, or were cut off.
	Starting []PendingWorktree `json:"starting,omitempty"`
}

// AwaySince is when the user left, if that was long enough ago for them to want a digest.
func (s Shared) AwaySince(now time.Time) time.Time {
	if now.Sub(s.Present) < 2*time.Hour {
		return time.Time{}
	}
	return s.Present
}

// SourceName names something that is polled, and that fails by itself: a host or a tracker.
type SourceName string

// Source is how polling one source has gone.
type Source struct {
	Answered time.Time `json:"answered,omitzero"`
	// Error is the last failure with its cure, and empty once the source answers again.
	Error    string    `json:"error,omitempty"`
	Failures int       `json:"failures,omitempty"`
	FailedAt time.Time `json:"failed_at,omitzero"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
	// Limited is set when the source itself asked for the wait, so that not even the user cuts it short.
	Limited bool `json:"limited,omitempty"`
}

// NoticeKey names the condition that a notice is about.
type NoticeKey string

// Pause keeps queued agents from starting.
type Pause struct {
	Why string `json:"why"`
	// Until is zero for a pause that only the user ends.
	Until time.Time `json:"until,omitzero"`
}

// Spend is what agents have cost on one local day.
type Spend struct {
	Day  string `json:"day"`
	Cost USD    `json:"cost"`
	// Unpriced are the tokens that have no known cost.
	Unpriced int `json:"unpriced,omitempty"`
	// Of has each project's share.
	Of map[Project]Spend `json:"of,omitempty"`
}

// On is what was spent on the day of now.
func (s Spend) On(now time.Time) Spend {
	if day := now.Format(time.DateOnly); s.Day != day {
		return Spend{Day: day}
	}
	return s
}

// Plus adds what was spent at now.
func (s Spend) Plus(project Project, cost USD, unpriced int, now time.Time) Spend {
	s = s.On(now)
	plus := func(before Spend) Spend {
		return Spend{Day: s.Day, Cost: before.Cost + cost, Unpriced: before.Unpriced + unpriced}
	}
	after := plus(s)
	after.Of = map[Project]Spend{}
	maps.Copy(after.Of, s.Of)
	after.Of[project] = plus(s.Of[project])
	return after
}

// Inbox is work that is the user's but has no task yet, as last fetched.
type Inbox struct {
	Fetched time.Time   `json:"fetched,omitzero"`
	Items   []InboxItem `json:"items,omitempty"`
}

// InboxItem is an assigned issue or an open pull request. Exactly one of the two is set.
type InboxItem struct {
	Project Project      `json:"project"`
	Issue   *Issue       `json:"issue,omitempty"`
	Pull    *PullSummary `json:"pull,omitempty"`
}

// ForgeSource names the forge on a host.
func ForgeSource(host Host) SourceName { return SourceName(host) }

// TrackerSource names a tracker. One that is part of a forge has a host.
func TrackerSource(tracker Tracker, host Host) SourceName {
	if host == "" {
		return SourceName(tracker)
	}
	return SourceName(host + " issues")
}
