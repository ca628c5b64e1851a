package task

import (
	"cmp"
	"fmt"
	"strconv"
	"time"
)

// PullRef names a pull request.
type PullRef struct {
	Repo   Repo `json:"repo"`
	Number int  `json:"number"`
	// Sigil is what its forge writes before the number, if that is not "#".
	Sigil string `json:"sigil,omitempty"`
}

// String is "#31", or "!31" on a forge that writes it so.
func (r PullRef) String() string { return cmp.Or(r.Sigil, "#") + strconv.Itoa(r.Number) }

// Is compares by name. Across a rename of the repository, only [PullSummary.Is] can tell.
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
	Ref PullRef `json:"ref"`
	// NodeID is its id on its host, which renaming or transferring the repository does not change.
	NodeID string    `json:"node_id"`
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

// Is reports whether both are the same pull request, whichever name of its repository each was read under.
func (p PullSummary) Is(other PullSummary) bool {
	sameID := p.NodeID != "" && p.NodeID == other.NodeID && p.Ref.Repo.Host.Is(other.Ref.Repo.Host)
	return sameID || p.Ref.Is(other.Ref)
}

// MergeState is whether the forge would merge a pull request now.
type MergeState string

// The merge states. A forge that has no say gives none.
const (
	MergeAllowed MergeState = "allowed"
	// MergeBehind is a branch that lacks commits of a base which wants it up to date.
	MergeBehind  MergeState = "behind"
	MergeBlocked MergeState = "blocked"
	// MergeUndecided is a forge that is still working it out.
	MergeUndecided MergeState = "undecided"
)

// ReviewDecision is what the reviews add up to by the forge's rules, code owners included.
type ReviewDecision string

// The decisions. Where no rule asks for a review, there may be none.
const (
	DecidedApproved         ReviewDecision = "approved"
	DecidedChangesRequested ReviewDecision = "changes-requested"
	DecidedReviewRequired   ReviewDecision = "review-required"
)

// BranchRules are what a base branch requires of a pull request.
type BranchRules struct {
	// Default is set for the repository's default branch.
	Default   bool     `json:"default,omitempty"`
	Checks    []string `json:"checks,omitempty"`
	Approvals int      `json:"approvals,omitempty"`
	// Resolved wants every thread resolved.
	Resolved bool `json:"resolved,omitempty"`
	// AutoChecks are not required, but auto-merge waits for them.
	AutoChecks []string `json:"auto_checks,omitempty"`
	// OfProject is set if the same is required onto any branch, so that only Protected tells this one apart.
	OfProject bool `json:"of_project,omitempty"`
	Protected bool `json:"protected,omitempty"`
}

// Shared reports whether the whole team builds on the branch. A release pull request from it makes no stack.
func (r *BranchRules) Shared() bool {
	return r != nil && (r.Default || r.Protected || !r.OfProject && (r.Approvals > 0 || len(r.Checks) > 0))
}

// Part is a part of a pull request that a login may be forbidden to read.
type Part string

// The parts.
const (
	PartChecks  Part = "checks"
	PartReviews Part = "reviews"
	PartLabels  Part = "labels"
)

// PullRequest is a pull request as it was last read. It is complete, except for its Hidden parts.
// Its times are the forge's, apart from Fetched.
type PullRequest struct {
	PullSummary
	Head SHA `json:"head"`
	// HeadRef is where the upstream repository keeps Head, if not at refs/pull/NUMBER/head.
	HeadRef        string         `json:"head_ref,omitempty"`
	Base           Branch         `json:"base"`
	Mergeability   Mergeability   `json:"mergeability,omitempty"`
	InMergeQueue   bool           `json:"in_merge_queue,omitempty"`
	AutoMerge      bool           `json:"auto_merge,omitempty"`
	MergeState     MergeState     `json:"merge_state,omitempty"`
	ReviewDecision ReviewDecision `json:"review_decision,omitempty"`
	// BlockedBy is the forge's reason for MergeBlocked, in words, if it gives one.
	BlockedBy string `json:"blocked_by,omitempty"`
	// Rules are Base's. There are none if that branch is gone, or may not be read.
	Rules *BranchRules `json:"rules,omitempty"`
	// Ejection is its last removal from the merge queue. It is stored only until the user has acted on it.
	Ejection *Ejection `json:"ejection,omitempty"`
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
	// User is the account that it was read as.
	User Login `json:"user,omitempty"`
	// Hidden are the parts that User may not read, or not all of.
	Hidden []Part `json:"hidden,omitempty"`

	// Discussion comes with a fresh observation. Of its words, only Unanswered are kept.
	Discussion  *Discussion `json:"-"`
	OpenThreads []ThreadID  `json:"open_threads,omitempty"`
	// Unanswered are oldest first.
	Unanswered []Remark `json:"unanswered,omitempty"`
	// ThreadsRead is the time of the newest comment that pablo has read in a thread.
	ThreadsRead time.Time `json:"threads_read,omitzero"`
	// Unheard are the reviews whose text pablo first read during the last handover, which is therefore no answer to it.
	Unheard []ReviewID `json:"unheard,omitempty"`
	// ReadAsWatcher is set if Unanswered holds only what was said to User, not all that its author must answer.
	ReadAsWatcher bool `json:"read_as_watcher,omitempty"`

	Fingerprint Fingerprint `json:"fingerprint"`
	Fetched     time.Time   `json:"fetched"`
}

// RemoteRef is the ref by which Head can be fetched from upstream, even from a fork or once its branch is gone.
func (p PullRequest) RemoteRef() string {
	return cmp.Or(p.HeadRef, fmt.Sprintf("refs/pull/%d/head", p.Ref.Number))
}

// BranchUse is what a branch on the forge means to other people.
type BranchUse struct {
	Default, Protected bool
	// BaseOf are other people's open pull requests that have it as their base.
	BaseOf []PullRef
}

// ReviewID is the forge's id of a review.
type ReviewID string

// ReviewState is a review's verdict. Each forge translates its own states into these.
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
	// Reply is set for one that only carries replies in existing threads.
	Reply bool `json:"reply,omitempty"`
	// Outsider is set if the forge does not count its author's approval.
	Outsider bool `json:"outsider,omitempty"`
	// ApprovedUntil is set on a dismissed review that was, or may have been, an approval. It stood until then at the latest.
	ApprovedUntil time.Time `json:"approved_until,omitzero"`
}
