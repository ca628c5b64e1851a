// Package forge declares what pablo needs of the place where pull requests live.
package forge

import (
	"context"
	"errors"
	"io"

	"pablo/core/task"
)

// ErrStillRunning is for a run of CI that cannot be repeated before it has ended.
var ErrStillRunning = errors.New("the workflow run is still going")

// Forge is where pull requests live. What it cannot do, it says with one of this package's errors or in its Limits.
// A pull request that it returns carries its own spelling: see task.PullRef and task.PullRequest.RemoteRef.
//
// Batches go to one host and are answered in the order asked;
// their own error is for the host as a whole: missing CLI, logged out, offline, *RateLimitError.
// All text comes back free of control characters.
type Forge interface {
	Reader

	// Create opens a draft pull request, or a ready one where the repository has no drafts.
	Create(ctx context.Context, pull NewPull) (task.PullRequest, error)
	// SetDraft returns the pull request as it is afterwards, or ErrNoDrafts.
	SetDraft(ctx context.Context, pull task.PullRequest, draft bool) (task.PullRequest, error)
	// Describe replaces the title and the body, leaving alone whichever is empty.
	Describe(ctx context.Context, pull task.PullRequest, title, body string) error
	// Retarget changes the base of an open pull request, or returns ErrStacked.
	Retarget(ctx context.Context, pull task.PullRequest, base task.Branch) error
	// RequestReviews adds to those who were asked before, and may return a *NotAskedError. "org/name" is a team.
	RequestReviews(ctx context.Context, pull task.PullRef, reviewers []task.Login) error
	// Rerun runs the failed jobs of a run again, or returns ErrStillRunning.
	Rerun(ctx context.Context, repo task.Repo, run task.CIRun) error

	// ParsePull recognises a pull request's URL.
	ParsePull(url string) (task.PullRef, bool)
	Limits() Limits
}

// Reader is the half of a forge that changes nothing.
type Reader interface {
	// Probe cheaply says which pull requests have changed, and finds those of branches.
	Probe(ctx context.Context, host task.Host, probes []Probe) ([]task.Result[Probed], error)
	// Fetch reads pull requests in full, each with its Discussion, through every page. A partial reply is that item's error.
	Fetch(ctx context.Context, host task.Host, pulls []task.PullRef) ([]task.Result[task.PullRequest], error)
	// Mine lists the user's open pull requests in the repositories, through every page.
	Mine(ctx context.Context, host task.Host, repos []task.Repo) ([]task.PullSummary, error)
	// RepoIDs gives each repository's id, which is the same under any name that it has had.
	RepoIDs(ctx context.Context, host task.Host, repos []task.Repo) ([]task.Result[string], error)
	// BranchChecks lists the checks on the tip of a branch.
	BranchChecks(ctx context.Context, repo task.Repo, branch task.Branch) ([]task.Check, error)
	// BranchUse says what a branch means to other people.
	BranchUse(ctx context.Context, repo task.Repo, branch task.Branch) (task.BranchUse, error)
	// CheckLog streams a check's log as it is, or returns ErrNoLog.
	CheckLog(ctx context.Context, repo task.Repo, check task.Check, to io.Writer) error
}

// Limits are the most that a forge takes. Zero is no limit.
type Limits struct {
	// FileSize is in bytes, for a file outside Git LFS.
	FileSize int64
	// LogsAtOnce is how many logs of checks may be read side by side. Here zero is one at a time.
	LogsAtOnce int
}

// Probe asks about one task, with Number, Branch or both, or else for the Requests alone.
type Probe struct {
	Repo task.Repo
	// Number asks for that pull request's fingerprint.
	Number int
	// Known is that pull request as last fetched. Without it, the fingerprint of an open one leaves out its checks and threads.
	Known *task.PullRequest
	// Branch asks for the pull requests with a head of that name.
	Branch task.Branch
	// Requests asks which pull requests wait for the user's review. It goes with the others, so that it costs no call of its own.
	Requests *RequestsProbe
}

// RequestsProbe asks for the requests for review in some repositories. One that is out of reach has none.
type RequestsProbe struct {
	Repos []task.Repo
	// Known is the last answer, which may spare reading again when each was asked for.
	Known []task.ReviewRequest
}

// Probed answers a Probe.
type Probed struct {
	// Fingerprint equals the one that Known was fetched with, unless the pull request has changed.
	Fingerprint task.Fingerprint
	// Candidates are newest first, in any state, and may come from anyone's fork.
	Candidates []task.PullSummary
	// Requests are to the user or to a team of theirs, in any order and with no Project.
	Requests []task.ReviewRequest
}

// NewPull is a pull request to open.
type NewPull struct {
	Remotes      task.Remotes
	Branch, Base task.Branch
	Title, Body  string
}

// ErrNoDrafts is for a repository that cannot have draft pull requests.
var ErrNoDrafts = errors.New("the repository has no draft pull requests")

// ErrNoLog is for a check whose log the forge does not hold.
var ErrNoLog = errors.New("the forge holds no log for this check")

// ErrStacked is for a pull request whose base the forge sets itself.
var ErrStacked = errors.New("the pull request is in one of the forge's own stacks")

// OfProject finds the forge that a project names, or else that of the host.
type OfProject func(task.Project, task.Host) Forge
