// Package tracker declares what pablo needs of the place where issues live.
package tracker

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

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
	Observe(ctx context.Context, watches []Watch) ([]task.Result[task.Issue], error)
	// Assigned lists the user's open issues in each scope, through every page. All scopes share one host.
	Assigned(ctx context.Context, scopes []Scope) ([]task.Result[[]task.Issue], error)
	// SetStatus does nothing, and reports false, if the issue has that status already.
	SetStatus(ctx context.Context, ref task.IssueRef, status string) (changed bool, _ error)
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
	return len(s.Keys) == 0 || lists.ContainsFold(s.Keys, prefix)
}

// Watch asks about one issue.
type Watch struct {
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

// Set is the trackers that this pablo has.
type Set map[task.Tracker]Tracker

// For finds the tracker that an issue is in.
func (s Set) For(ref task.IssueRef) (Tracker, error) {
	tracker, known := s[ref.Tracker]
	if !known {
		return nil, fmt.Errorf("this pablo has no tracker %q, which %s is in; upgrade it, or `pablo link` another issue", ref.Tracker, ref.Key)
	}
	return tracker, nil
}
