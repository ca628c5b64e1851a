package task

import (
	"fmt"
	"time"
)

// PullRef names a pull request.
type PullRef struct {
	Repo   Repo `json:"repo"`
	Number int  `json:"number"`
}

// String is "#31".
func (r PullRef) String() string { return fmt.Sprintf("#%d", r.Number) }

// Is reports whether both name the same pull request.
func (r PullRef) Is(other PullRef) bool { return r.Number == other.Number && r.Repo.Is(other.Repo) }

// PullState is whether a pull request is open, and if not, how it ended.
type PullState string

// The states of a pull request.
const (
	PullOpen   PullState = "open"
	PullClosed PullState = "closed"
	PullMerged PullState = "merged"
)

// Mergeability is whether a pull request conflicts with its base.
type Mergeability string

// The forge works mergeability out lazily, so it is often unknown at first.
const (
	MergeUnknown Mergeability = ""
	Mergeable    Mergeability = "mergeable"
	Conflicting  Mergeability = "conflicting"
)

// Fingerprint changes whenever a pull request is likely to have changed.
type Fingerprint string

// PullSummary is enough to list a pull request and to tell whose it is.
type PullSummary struct {
	Ref    PullRef   `json:"ref"`
	URL    string    `json:"url"`
	Title  string    `json:"title"`
	State  PullState `json:"state"`
	Draft  bool      `json:"draft,omitempty"`
	Author Account   `json:"author"`
	// Theirs is set when somebody other than the user opened it.
	Theirs bool   `json:"theirs,omitempty"`
	Branch Branch `json:"branch"`
	// HeadOwner owns the repository that holds Branch. It is empty when that fork was deleted.
	HeadOwner string    `json:"head_owner,omitempty"`
	Created   time.Time `json:"created"`
	Updated   time.Time `json:"updated"`
}

// PullRequest is a complete observation: a reply with anything missing never becomes one.
// Its times are the forge's, apart from Fetched.
type PullRequest struct {
	PullSummary
	// NodeID is the forge's own handle on it.
	NodeID       string       `json:"node_id"`
	Head         SHA          `json:"head"`
	Base         Branch       `json:"base"`
	Mergeability Mergeability `json:"mergeability,omitempty"`
	InMergeQueue bool         `json:"in_merge_queue,omitempty"`
	// Ended is when it was merged or closed.
	Ended time.Time `json:"ended,omitzero"`
	// ReadyAt and DraftAt are the last times that it was marked ready and turned into a draft.
	ReadyAt time.Time `json:"ready_at,omitzero"`
	DraftAt time.Time `json:"draft_at,omitzero"`
	// Checks are all of Head's, superseded re-runs included.
	Checks []Check `json:"checks,omitempty"`
	// Reviews are all of them, oldest first.
	Reviews []Review `json:"reviews,omitempty"`
	Activity

	Fingerprint Fingerprint `json:"fingerprint"`
	Fetched     time.Time   `json:"fetched"`
}

// BranchUse is what a branch on the forge means to other people.
type BranchUse struct {
	Default, Protected bool
	// BaseOf are other people's open pull requests that have it as their base.
	BaseOf []PullRef
}

// ReviewID is the forge's id of a review.
type ReviewID string

// ReviewState is a review's verdict.
type ReviewState string

// The states of a review.
const (
	ReviewApproved         ReviewState = "APPROVED"
	ReviewChangesRequested ReviewState = "CHANGES_REQUESTED"
	ReviewCommented        ReviewState = "COMMENTED"
	ReviewDismissed        ReviewState = "DISMISSED"
	ReviewPending          ReviewState = "PENDING"
)

// Review is one submitted review, without its words.
type Review struct {
	ID     ReviewID    `json:"id"`
	Author Account     `json:"author"`
	State  ReviewState `json:"state"`
	At     time.Time   `json:"at"`
}

// Discussion is everything written on a pull request. It is fetched when needed and never stored.
type Discussion struct {
	Body string
	// Closes are the issues that the forge has linked to the pull request.
	Closes   []IssueRef
	Reviews  []WrittenReview
	Threads  []Thread
	Comments []Comment
}

// WrittenReview is a review with its words.
type WrittenReview struct {
	Review
	Body string
}

// Thread is an inline conversation on one line of the diff.
type Thread struct {
	Path               string
	Line               int
	Resolved, Outdated bool
	Comments           []Comment
}

// Comment is a remark on an issue, a pull request or a line.
type Comment struct {
	Author Account
	At     time.Time
	Body   string
	// Review is the review that an inline comment came with.
	Review ReviewID
}
