package task

import "time"

// Role is the user's part in a task's pull request.
type Role string

// The roles.
const (
	AsAuthor   Role = "author"
	AsReviewer Role = "reviewer"
)

// The states of a reviewer's task, besides waiting and closed. A team may give its own states the same names,
// so only IsReview tells the role.
const (
	InReview State = "reviewing"
	Reviewed State = "reviewed"
)

// FollowHead is the effect that brings a reviewer's worktree to the pull request's head.
const FollowHead Verb = "follow-head"

// FlagNewCommits is for a pull request that has moved on from what its reviewer has in front of them.
const FlagNewCommits FlagKind = "new-commits"

// Role is AsReviewer for a task that `pablo review` has made, and AsAuthor for any other.
func (t Task) Role() Role {
	if t.IsReview() {
		return AsReviewer
	}
	return AsAuthor
}

// IsReview reports whether the user is the task's reviewer. Such a task always has a pull request, and is OnlyWatched.
func (t Task) IsReview() bool { return t.Reviewing.Head != "" }

// Reviewing is what pablo remembers about the user's review of somebody else's pull request.
type Reviewing struct {
	// Head is the pull request's commit that the worktree was last brought to.
	Head SHA `json:"head"`
	// Earlier are the last few that it was at before.
	Earlier []SHA `json:"earlier,omitempty"`
	// MovingTo is set while the worktree is being moved, and stays if that is cut off.
	MovingTo SHA `json:"moving_to,omitempty"`
	// Stuck says why the worktree could not follow the last push.
	Stuck string `json:"stuck,omitempty"`
	// Seen is the commit that a review would be of. It follows Head only when the user looks, or their turn comes.
	Seen SHA `json:"seen"`
	// Offered is the head that the pull request had when the user's turn last came.
	Offered SHA `json:"offered,omitempty"`

	// Requested is when the user's review was last asked for, on the forge's clock.
	Requested time.Time `json:"requested,omitzero"`
	// Replied is the time of the newest comment that has made it their turn.
	Replied time.Time `json:"replied,omitzero"`
	// Last is the user's latest review, wherever they wrote it.
	Last OwnReview `json:"last,omitzero"`
	// Sent is a review that the forge has taken, and has yet to show.
	Sent OwnReview `json:"sent,omitzero"`
	// Answered is the time of the review that Last was when the user's present turn began.
	Answered time.Time `json:"answered,omitzero"`
	// Changes are those from Last's commit to Head.
	Changes Changes `json:"changes,omitzero"`
}

// Heads are the author's commits that the worktree has been at. None of them is the user's to lose.
func (r Reviewing) Heads() []SHA {
	if r.Head == "" {
		return nil
	}
	return append([]SHA{r.Head}, r.Earlier...)
}

// Since is the commit of the user's last review, if the worktree has moved on from that.
func (r Reviewing) Since() SHA {
	if r.Last.Commit == r.Head {
		return ""
	}
	return r.Last.Commit
}

// OwnReview is a review of the user's.
type OwnReview struct {
	State  ReviewState `json:"state"`
	Commit SHA         `json:"commit,omitempty"`
	// Text is a hash of its words.
	Text Digest    `json:"text,omitempty"`
	At   time.Time `json:"at,omitzero"`
}

// Says reports whether both are the same verdict on the same commit, in the same words.
func (r OwnReview) Says(other OwnReview) bool {
	return r.State == other.State && r.Commit == other.Commit && r.Text == other.Text
}

// Changes sums up what an author has changed between two heads, apart from what came with the base.
type Changes struct {
	From SHA `json:"from"`
	To   SHA `json:"to"`
	// Files are the first few of Count.
	Files []string `json:"files,omitempty"`
	Count int      `json:"count,omitempty"`
	// Unknown is set where From can no longer be had.
	Unknown bool `json:"unknown,omitempty"`
}
