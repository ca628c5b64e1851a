package task

import (
	"strings"
	"time"
)

// Tracker names a kind of issue tracker.
type Tracker string

// The trackers that a project can name.
const (
	NoTracker     Tracker = "none"
	GitHubTracker Tracker = "github"
	JiraTracker   Tracker = "jira"
	LinearTracker Tracker = "linear"
)

// IssueKey is an issue's name within its tracker: "#12" or "SHOP-412".
type IssueKey string

// IssueRef names an issue.
type IssueRef struct {
	Tracker Tracker  `json:"tracker"`
	Key     IssueKey `json:"key"`
	// Repo is set where the tracker is part of a forge.
	Repo Repo `json:"repo,omitzero"`
	// Site is the Jira site or the Linear workspace. A bare key has none.
	Site string `json:"site,omitempty"`
	// ID stays the same when the issue moves or its repository is renamed. It is empty until the issue has been read.
	ID string `json:"id,omitempty"`
	// Folder is where to run a CLI that picks its login by folder.
	Folder string `json:"folder,omitempty"`
}

// Is reports whether both name the same issue.
func (r IssueRef) Is(other IssueRef) bool {
	switch {
	case r.Tracker != other.Tracker, !r.Repo.Host.Is(other.Repo.Host), r.Site != "" && other.Site != "" && !strings.EqualFold(r.Site, other.Site):
		return false
	case r.ID != "" && other.ID != "":
		return r.ID == other.ID
	}
	return strings.EqualFold(string(r.Key), string(other.Key)) && r.Repo.Is(other.Repo)
}

// Issue is an observation of an issue. Its times are the tracker's.
type Issue struct {
	Ref     IssueRef  `json:"ref"`
	URL     string    `json:"url"`
	Title   string    `json:"title"`
	Status  string    `json:"status"`
	Updated time.Time `json:"updated,omitzero"`
	Activity
	// CommentFilter is the text that its stored comments were filtered by.
	CommentFilter string `json:"sieve,omitempty"`
	// Memo is private to the tracker's adapter, which gets it back at the next poll.
	Memo string `json:"memo,omitempty"`
}

// IssueText is an issue with its words, as Markdown. It is fetched when needed and never stored.
type IssueText struct {
	Issue
	Body     string
	Comments []Comment
	// Parents are nearest first, and carry no parents of their own.
	Parents []IssueText
}

// Activity is what QA can say on an issue or a pull request.
type Activity struct {
	// Labels are those that it has now.
	Labels []string `json:"labels,omitempty"`
	// Signals are oldest first.
	Signals []Signal `json:"signals,omitempty"`
}

// SignalKind is the way in which a signal was given.
type SignalKind string

// The kinds of signal.
const (
	LabelAdded    SignalKind = "label"
	Commented     SignalKind = "comment"
	StatusEntered SignalKind = "status"
)

// Signal is a dated event on an issue or a pull request.
type Signal struct {
	Kind SignalKind `json:"kind"`
	// Text is the label, the comment's body or the status.
	Text   string    `json:"text"`
	Author Account   `json:"author,omitzero"`
	At     time.Time `json:"at"`
}
