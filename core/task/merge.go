package task

import "time"

// MergeMethod is how a pull request's commits get onto its base.
type MergeMethod string

// The methods, by the names of their flags.
const (
	Squash      MergeMethod = "squash"
	MergeCommit MergeMethod = "merge"
	RebaseMerge MergeMethod = "rebase"
)

// MergeOptions are the ways in which the user can merge one pull request.
type MergeOptions struct {
	// Methods are those that the repository and the base's rules allow.
	Methods []MergeMethod
	// Usual is the one that the forge would offer the user first. It need not be allowed here.
	Usual MergeMethod
	// Auto is set if the forge can merge by itself once its rules are met.
	Auto bool
	// Queue is set if the base takes merges only through a queue, which has a method of its own.
	Queue bool
	// Forbidden is set if the user may not merge in this repository.
	Forbidden bool
}

// Merge is a merge that the user has asked for.
type Merge struct {
	Pull PullRef `json:"pull"`
	// Head is the commit that was judged. The forge must refuse any other.
	Head SHA `json:"head"`
	// Method is empty for a merge queue.
	Method MergeMethod `json:"method,omitempty"`
	// Auto leaves it to the forge's auto-merge or merge queue.
	Auto bool `json:"auto,omitempty"`
	// Ignored are the blockers that the user has passed, in words.
	Ignored []string  `json:"ignored,omitempty"`
	Asked   time.Time `json:"asked"`
}

// Ejection is a pull request's removal from the merge queue, unmerged.
type Ejection struct {
	At time.Time `json:"at"`
	// By is empty if the forge does not say.
	By     Login  `json:"by,omitempty"`
	Reason string `json:"reason,omitempty"`
}
