package engine

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"pablo/core/task"
)

// ErrStillRunning is for a workflow run that cannot be run again before it has ended.
var ErrStillRunning = errors.New("the workflow run is still going")

// Result is one answer of a batch. One item's failure leaves the others whole.
type Result[T any] struct {
	Value T
	Err   error
}

// Forge is where pull requests live. Batches go to one host and are answered in the order asked;
// their own error is for the host as a whole: missing CLI, logged out, offline, *RateLimitError.
// All text comes back free of control characters.
type Forge interface {
	// Probe cheaply says which pull requests have changed, and finds those of branches.
	Probe(ctx context.Context, host task.Host, probes []Probe) ([]Result[Probed], error)
	// Fetch reads pull requests in full, through every page. A partial reply is that item's error.
	Fetch(ctx context.Context, host task.Host, pulls []task.PullRef) ([]Result[task.PullRequest], error)
	// Discussions reads what was written on pull requests.
	Discussions(ctx context.Context, host task.Host, pulls []task.PullRef) ([]Result[task.Discussion], error)
	// Mine lists the user's open pull requests in the repositories, through every page.
	Mine(ctx context.Context, host task.Host, repos []task.Repo) ([]task.PullSummary, error)
	// BranchChecks lists the checks on the tip of a branch.
	BranchChecks(ctx context.Context, repo task.Repo, branch task.Branch) ([]task.Check, error)
	// BranchUse says what a branch means to other people.
	BranchUse(ctx context.Context, repo task.Repo, branch task.Branch) (task.BranchUse, error)
	// CheckLog streams a check's log as it is, or returns ErrNoLog.
	CheckLog(ctx context.Context, repo task.Repo, check task.Check, to io.Writer) error

	// Create opens a draft pull request, or a ready one where the repository has no drafts.
	Create(ctx context.Context, pull NewPull) (task.PullRequest, error)
	// SetDraft returns the pull request as it is afterwards, or ErrNoDrafts.
	SetDraft(ctx context.Context, pull task.PullRequest, draft bool) (task.PullRequest, error)
	// Describe replaces the title and the body, leaving alone whichever is empty.
	Describe(ctx context.Context, pull task.PullRequest, title, body string) error
	RequestReviews(ctx context.Context, pull task.PullRef, reviewers []task.Login) error
	// Rerun runs the failed jobs of a workflow run again, or returns ErrStillRunning.
	Rerun(ctx context.Context, repo task.Repo, workflowRun int64) error
	// ParsePull recognises a pull request's URL.
	ParsePull(url string) (task.PullRef, bool)
}

// Probe asks about one task. Number, Branch or both are set.
type Probe struct {
	Repo task.Repo
	// Number asks for that pull request's fingerprint.
	Number int
	// Known is that pull request as last fetched. Without it, the fingerprint of an open one leaves out its checks and threads.
	Known *task.PullRequest
	// Branch asks for the pull requests with a head of that name.
	Branch task.Branch
}

// Probed answers a Probe.
type Probed struct {
	// Fingerprint equals the one that Known was fetched with, unless the pull request has changed.
	Fingerprint task.Fingerprint
	// Candidates are newest first, in any state, and may come from anyone's fork.
	Candidates []task.PullSummary
}

// NewPull is a pull request to open.
type NewPull struct {
	Remotes      task.Remotes
	Branch, Base task.Branch
	Title, Body  string
}

// Tracker is where issues live. All text comes back free of control characters.
type Tracker interface {
	// Parse recognises a whole text as an issue's URL or key. A URL need not belong to the scope.
	Parse(text string, scope Scope) (task.IssueRef, bool)
	// Mentioned lists the issues that a branch, title and body seem to be about, likeliest first.
	Mentioned(branch task.Branch, title, body string, scope Scope) []task.IssueRef
	// Reference is the line that links a pull request in repo to the issue.
	Reference(issue task.Issue, repo task.Repo) string

	// Read fetches an issue with its comments and parents, or returns ErrNotFound.
	Read(ctx context.Context, ref task.IssueRef) (task.IssueText, error)
	// Observe is the batched poll. All watches share one Repo.Host. Its error is as for a Forge's batch.
	Observe(ctx context.Context, watches []IssueWatch) ([]Result[task.Issue], error)
	// Assigned lists the user's open issues in each scope, through every page. All scopes share one host.
	Assigned(ctx context.Context, scopes []Scope) ([]Result[[]task.Issue], error)
	// SetStatus does nothing if the issue has that status already.
	SetStatus(ctx context.Context, ref task.IssueRef, status string) error
}

// Scope is the part of a tracker that belongs to one project.
type Scope struct {
	Repo task.Repo
	Keys []string
	// Folder is the user's own checkout.
	Folder string
}

// Covers reports whether a key such as SHOP-12 is the project's. With no Keys, all are.
func (s Scope) Covers(key task.IssueKey) bool {
	prefix, _, _ := strings.Cut(string(key), "-")
	return len(s.Keys) == 0 || slices.ContainsFunc(s.Keys, func(own string) bool { return strings.EqualFold(own, prefix) })
}

// IssueWatch asks about one issue.
type IssueWatch struct {
	Ref task.IssueRef
	// Since asks for every signal from that time on. Zero asks for none.
	Since time.Time
	// Known is the last stored observation, if any. What a tracker keeps no history of shows as a
	// difference from it, and an issue that has not changed may be answered with it.
	Known *task.Issue
	// Reread forbids answering with Known.
	Reread bool
	// Statuses are those that the project's rules name. A tracker need not go out of its way for others.
	Statuses []string
}
