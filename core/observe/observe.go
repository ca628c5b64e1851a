// Package observe asks forges and trackers how tasks stand, and masks what they answer. It changes nothing.
package observe

import (
	"context"
	"errors"
	"slices"

	"pablo/core/checkout"
	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/tracker"
)

// Observer asks, and remembers for the length of a call which sources have failed.
type Observer struct {
	ledger      *ledger.Reader
	checkouts   *checkout.Checkouts
	git         git.History
	forge       func(task.Project, task.Host) forge.Reader
	trackers    tracker.Set
	unreachable map[task.SourceName]bool
}

// New makes the Observer of one call.
func New(
	ledger *ledger.Reader, checkouts *checkout.Checkouts, git git.History, forge func(task.Project, task.Host) forge.Reader,
	trackers tracker.Set,
) *Observer {
	return &Observer{
		ledger: ledger, checkouts: checkouts, git: git,
		forge: forge, trackers: trackers, unreachable: map[task.SourceName]bool{},
	}
}

// FetchPull reads one pull request as it is now.
func (o *Observer) FetchPull(ctx context.Context, project task.Project, ref task.PullRef) (task.PullRequest, error) {
	pull, err := task.Only(o.forge(project, ref.Repo.Host).Fetch(ctx, ref.Repo.Host, []task.PullRef{ref}))
	return MaskPull(pull), err
}

// FindPull asks the forge for the task's pull request as it is now. There may be none.
func (o *Observer) FindPull(ctx context.Context, t task.Task) (pull task.PullRequest, found bool, err error) {
	if t.HasOpenPR() {
		pull, err = o.FetchPull(ctx, t.Project, t.PR.Ref)
		if err != nil || pull.State != task.PullClosed {
			return pull, err == nil, err
		}
		t.PR = &pull
	}
	probed, err := task.Only(o.forge(t.Project, t.Host()).Probe(ctx, t.Remotes.Upstream.Repo.Host, []forge.Probe{probeFor(t)}))
	if err != nil {
		return pull, false, err
	}
	all, err := o.ledger.Tasks()
	if err != nil {
		return pull, false, err
	}
	ref, found := pullOf(o.ledger.View(t), probed, all)
	if !found {
		return pull, false, nil
	}
	pull, err = o.FetchPull(ctx, t.Project, ref)
	if err == nil && t.PR != nil && o.ledger.View(t).OlderThanStored(pull) { // a reply that lags reopens nothing
		return *t.PR, true, nil
	}
	return pull, err == nil && o.owns(ctx, t, pull), err
}

// probeFor asks about the task's pull request, and about its branch while a new one could turn up.
func probeFor(t task.Task) forge.Probe {
	probe := forge.Probe{Repo: t.Remotes.Upstream.Repo}
	if t.PR != nil {
		probe.Number, probe.Known = t.PR.Ref.Number, t.PR
	}
	if t.PR == nil || t.PR.State == task.PullClosed && !t.IsReview() {
		probe.Branch = t.RemoteBranch()
	}
	return probe
}

// pullOf says which pull request is the task's, going by the answer to probeFor. Once that is fetched, owns has the last word.
func pullOf(s lifecycle.TaskView, probed forge.Probed, all []task.Task) (task.PullRef, bool) {
	taken := func(ref task.PullRef) bool {
		pull := probed.Candidates[slices.IndexFunc(probed.Candidates, func(c task.PullSummary) bool { return c.Ref == ref })]
		return slices.ContainsFunc(all, func(other task.Task) bool {
			return other.ID != s.Task().ID && other.PR != nil && other.PR.Is(pull) && (other.Open() || other.PR.State != task.PullOpen)
		})
	}
	if own, found := s.OwnCandidate(probed.Candidates, taken); found {
		return own.Ref, true
	}
	if s.Task().PR != nil {
		return s.Task().PR.Ref, true
	}
	doubtful, found := s.DoubtfulCandidate(probed.Candidates, taken)
	return doubtful.Ref, found
}

// owns settles by the commits what two clocks cannot: a merged pull request that seems older than the
// task is its own if the head is work that the task's branch has held.
func (o *Observer) owns(ctx context.Context, t task.Task, pull task.PullRequest) bool {
	if !o.ledger.View(t).Predates(pull.PullSummary) {
		return true
	}
	if held, _ := o.checkouts.HeldHead(ctx, t, pull); !held {
		return false
	}
	work, err := o.git.Commits(ctx, o.checkouts.Clone(t), pull.Head, t.ForkPoint.Commit)
	return err == nil && len(work) > 0
}

// Discussion reads what was written on a pull request, unmasked.
func (o *Observer) Discussion(ctx context.Context, project task.Project, ref task.PullRef) (task.Discussion, error) {
	pull, err := task.Only(o.forge(project, ref.Repo.Host).Fetch(ctx, ref.Repo.Host, []task.PullRef{ref}))
	return pull.Written(), err
}

// ReadIssue reads an issue with its comments.
func (o *Observer) ReadIssue(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	tracker, err := o.trackers.For(ref)
	if err != nil {
		return task.IssueText{}, err
	}
	issue, err := tracker.Read(ctx, ref)
	issue.Issue = MaskIssue(issue.Issue)
	return issue, err
}

// FetchIssue asks the tracker for the task's issue as it is now.
func (o *Observer) FetchIssue(ctx context.Context, t task.Task) (task.Issue, error) {
	issues, err := o.trackers.For(t.Issue.Ref)
	if err != nil {
		return task.Issue{}, err
	}
	watch := watchIssue(o.ledger.View(t))
	watch.Reread = true
	issue, err := task.Only(issues.Observe(ctx, []tracker.Watch{watch}))
	return MaskIssue(issue), err
}

// IsUnreachable reports whether a source has failed, or has yet to answer, during this call.
func (o *Observer) IsUnreachable(source task.SourceName) bool { return o.unreachable[source] }

// MarkUnreachable keeps a source from being asked again during this call.
func (o *Observer) MarkUnreachable(source task.SourceName) { o.unreachable[source] = true }

var errUnreachable = errors.New("it has not answered this poll")

// Refreshed is the task with its pull request and issue as they are now. Nothing is recorded.
func (o *Observer) Refreshed(ctx context.Context, t task.Task) (task.Task, error) {
	if o.unreachable[task.ForgeSource(t.Remotes.Upstream.Repo.Host)] || t.Issue != nil && o.unreachable[task.TrackerSource(t.Issue.Ref.Tracker, t.Issue.Ref.Repo.Host)] {
		return t, errUnreachable
	}
	if t.PR != nil {
		pull, err := o.FetchPull(ctx, t.Project, t.PR.Ref)
		if err != nil {
			return t, err
		}
		t.PR = &pull
	}
	if t.Issue != nil {
		issue, err := o.FetchIssue(ctx, t)
		if err != nil {
			return t, err
		}
		t.Issue = &issue
	}
	return t, nil
}
