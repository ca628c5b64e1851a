package task

import "time"

// ReviewRequest is an open pull request that waits for the user's review, or for that of a team of theirs.
type ReviewRequest struct {
	Project Project     `json:"project"`
	Pull    PullSummary `json:"pull"`
	// Since is when the review was asked for, on the forge's clock.
	Since time.Time `json:"since"`
}

// ReviewRequests are the requests as last polled.
type ReviewRequests struct {
	// Waiting has the longest waiting first.
	Waiting []ReviewRequest `json:"waiting,omitempty"`
	// Upstreams spare a quiet poll asking git where each project's pull requests are.
	Upstreams map[Project]Upstream `json:"upstreams,omitempty"`
}

// Upstream is the repository of a project's pull requests, as git last named it.
type Upstream struct {
	// Repo is zero if git could not say.
	Repo Repo `json:"repo,omitzero"`
	// Source is the project's path and repository in the configuration of that time.
	Source string    `json:"source"`
	Read   time.Time `json:"read"`
	// Answered is set once the forge has listed the project's requests.
	Answered bool `json:"answered,omitempty"`
}
