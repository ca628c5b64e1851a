package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
)

// Fetch reads pull requests in full, through every page.
func (f *Forge) Fetch(ctx context.Context, _ task.Host, pulls []task.PullRef) ([]task.Result[task.PullRequest], error) {
	bases := &sync.Map{}
	return forgekit.Each(ctx, pulls, func(ctx context.Context, ref task.PullRef) (task.PullRequest, error) {
		pull, err := f.fetch(ctx, ref, bases)
		return pull, forgekit.About(numbered(ref.Repo, ref.Number), err)
	})
}

func (f *Forge) fetchOne(ctx context.Context, ref task.PullRef) (task.PullRequest, error) {
	return task.Only(f.Fetch(ctx, ref.Repo.Host, []task.PullRef{ref}))
}

// history is a pull request with all that has happened to it.
type history struct {
	user    task.Login
	pull    pullNode
	reviews []reviewNode
	events  []eventNode
}

func (f *Forge) history(ctx context.Context, ref task.PullRef) (history, error) {
	node, err := f.settled(ctx, ref)
	if err != nil {
		return history{}, err
	}
	return f.historyOf(ctx, ref, node)
}

func (f *Forge) historyOf(ctx context.Context, ref task.PullRef, node pullNode) (h history, err error) {
	h.pull = node
	h.user, err = f.tea.user(ctx, ref.Repo.Host)
	if err != nil {
		return h, err
	}
	h.reviews, err = all[reviewNode](ctx, f.tea, ref.Repo, pullPath(ref.Number)+"/reviews")
	if err != nil {
		return h, err
	}
	inline := 0
	for _, review := range h.reviews {
		inline += review.Inline
	}
	h.events, err = f.tea.timeline(ctx, ref.Repo, ref.Number, inline)
	return h, err
}

// settled reads a pull request once the second of its last change is over. The server's clock has whole
// seconds, so another change in that one would show in no fingerprint, nor as later.
func (f *Forge) settled(ctx context.Context, ref task.PullRef) (pullNode, error) {
	const tries = 3
	for try := 1; ; try++ {
		r, err := ask[pullNode](ctx, f.tea, ref.Repo.Host, request{path: under(ref.Repo, pullPath(ref.Number))})
		if err == nil && r.value.Number != ref.Number {
			err = cli.Garbled(ref.Repo.Host, "another pull request")
		}
		if err != nil || try == tries || !r.now.Equal(r.value.Updated) {
			return r.value, err
		}
		if err := forgekit.Pause(ctx, time.Until(time.Now().Truncate(time.Second).Add(time.Second))); err != nil {
			return r.value, err
		}
	}
}

// mayConflict is so while the server calls it not mergeable, as it also does for a draft and while it is checking.
func (n pullNode) mayConflict() bool {
	return n.open() && !n.Mergeable && !n.Draft && n.MergeBase != n.Base.SHA
}

// checked gives the server time to end its check for conflicts, whose queue is looked at every two seconds.
func (f *Forge) checked(ctx context.Context, ref task.PullRef) (pullNode, error) {
	const waits, wait = 3, 1200 * time.Millisecond
	node, err := f.settled(ctx, ref)
	key := func() string { return fmt.Sprint(ref.Repo.Host, " conflict ", node.ID) }
	commits := func() [2]task.SHA { return [2]task.SHA{node.Head.SHA, node.Base.SHA} }
	if known, _ := f.tea.logins.answers.Load(key()); known == commits() {
		return node, err
	}
	for n := 0; n < waits && err == nil && node.mayConflict(); n++ {
		err = forgekit.Pause(ctx, wait)
		if err == nil {
			node, err = f.settled(ctx, ref)
		}
	}
	if err == nil && node.mayConflict() {
		f.tea.logins.answers.Store(key(), commits())
	}
	return node, err
}

// fetch shares what it reads of a base through bases.
func (f *Forge) fetch(ctx context.Context, ref task.PullRef, bases *sync.Map) (task.PullRequest, error) {
	node, err := f.checked(ctx, ref)
	if err != nil {
		return task.PullRequest{}, err
	}
	h, err := f.historyOf(ctx, ref, node)
	if err != nil {
		return task.PullRequest{}, err
	}
	talk, err := f.discussion(ctx, ref, h)
	if err != nil {
		return task.PullRequest{}, err
	}
	pull := task.PullRequest{
		PullSummary: node.summary(ref.Repo, h.user), Base: task.Branch(text.Line(node.Base.Label)), User: h.user,
		Activity: task.Activity{Labels: labelNames(node.Labels)}, Discussion: &talk, OpenThreads: talk.OpenThreads(), Fetched: time.Now(),
	}
	recount(&pull, h.events)
	for _, review := range talk.Reviews {
		pull.Reviews = append(pull.Reviews, review.Review)
	}
	switch {
	case !node.open():
		pull.Ended = cmp.Or(node.MergedAt, node.Closed, node.Updated).UTC()
	case node.Mergeable:
		pull.Mergeability = task.Mergeable
	case node.mayConflict():
		pull.Mergeability = task.Conflicting
	}
	pull.Head, err = f.head(ctx, ref, node)
	if err != nil {
		return task.PullRequest{}, err
	}
	statuses, err := f.tea.statuses(ctx, ref.Repo, pull.Head)
	if err != nil && (node.open() || !errors.Is(err, fault.ErrNotFound)) {
		return task.PullRequest{}, err
	}
	pull.Checks, pull.Fingerprint = f.tea.checks(ref.Repo.Host, statuses), node.fingerprint(statuses)
	shared, _ := bases.LoadOrStore(fmt.Sprint(ref.Repo, " ", pull.Base), once(func(ctx context.Context) (*base, error) { return f.base(ctx, ref.Repo, pull.Base) }))
	onto, err := shared.(func(context.Context) (*base, error))(ctx)
	if onto != nil {
		onto.judge(&pull, h, statuses)
	}
	return pull, err
}

// head is the commit that a pull request ended at. For one that has, the server goes on naming its branch's tip.
func (f *Forge) head(ctx context.Context, ref task.PullRef, node pullNode) (task.SHA, error) {
	if node.open() {
		return task.SHA(text.Line(string(node.Head.SHA))), nil
	}
	type refNode struct {
		Ref    string
		Object struct{ SHA string }
	}
	name := fmt.Sprintf("refs/pull/%d/head", ref.Number)
	refs, err := get[[]refNode](ctx, f.tea, ref.Repo, "/git/"+name)
	if i := slices.IndexFunc(refs, func(r refNode) bool { return r.Ref == name }); i >= 0 {
		return task.SHA(text.Line(refs[i].Object.SHA)), nil
	}
	// No other commit will do: whatever counts as merged may be cleaned up.
	return "", fmt.Errorf("%s does not say at which commit it ended: %s", ref.Repo.Host, fault.Brief(cmp.Or(err, fault.ErrNotFound)))
}

// base is a branch with its protection.
type base struct {
	branchNode
	protection protectionNode
}

type protectionNode struct {
	UpToDate    bool `json:"block_on_outdated_branch"`
	NoObjection bool `json:"block_on_rejected_reviews"`
	AllAnswered bool `json:"block_on_official_review_requests"`
	OnlyFresh   bool `json:"ignore_stale_approvals"`
}

// base is nil for a branch that is gone.
func (f *Forge) base(ctx context.Context, repo task.Repo, branch task.Branch) (*base, error) {
	node, err := f.tea.branch(ctx, repo, branch)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	}
	b := &base{branchNode: node}
	if err == nil && node.Rule != "" {
		b.protection, err = get[protectionNode](ctx, f.tea, repo, "/branch_protections/"+url.PathEscape(node.Rule))
		if status := forgekit.StatusOf(err); status == http.StatusForbidden || status == http.StatusNotFound {
			err = nil // a merge will still be refused, with the reason
		}
	}
	return b, err
}

// judge says what the base's protection makes of a pull request.
func (b *base) judge(pull *task.PullRequest, h history, statuses []statusNode) {
	pull.Rules = &task.BranchRules{Default: h.pull.Base.Repo.DefaultBranch == pull.Base, Approvals: b.Approvals}
	if b.Checked {
		pull.Rules.Checks = requiredChecks(b.Checks, statuses, pull.Checks)
	}
	standing := map[string]int{}
	for _, review := range h.reviews {
		if review.Official && !review.Dismissed && (review.State != approved || !review.Stale || !b.protection.OnlyFresh) {
			standing[review.State]++
		}
	}
	if standing[approved] < b.Approvals {
		pull.ReviewDecision = task.DecidedReviewRequired
	}
	switch {
	case b.protection.UpToDate && h.pull.MergeBase != h.pull.Base.SHA:
		pull.MergeState = task.MergeBehind
	case b.protection.NoObjection && standing[changesRequested] > 0:
		pull.MergeState, pull.BlockedBy = task.MergeBlocked, "a reviewer has requested changes"
	case b.protection.AllAnswered && standing[reviewRequested] > 0:
		pull.MergeState, pull.BlockedBy = task.MergeBlocked, "a requested review is still to come"
	}
}
