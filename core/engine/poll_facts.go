package engine

import (
	"context"
	"fmt"
	"slices"

	"pablo/core/forge"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/tracker"
)

func (o *operation) fetchPull(ctx context.Context, ref task.PullRef) (task.PullRequest, error) {
	pull, err := task.Only(o.Forge.Fetch(ctx, ref.Repo.Host, []task.PullRef{ref}))
	return maskPull(pull), err
}

// findPull asks the forge for the task's pull request as it is now. There may be none.
func (o *operation) findPull(ctx context.Context, t task.Task) (pull task.PullRequest, found bool, err error) {
	if t.HasOpenPR() {
		if pull, err = o.fetchPull(ctx, t.PR.Ref); err != nil || pull.State != task.PullClosed {
			return pull, err == nil, err
		}
		t.PR = &pull
	}
	probed, err := task.Only(o.Forge.Probe(ctx, t.Remotes.Upstream.Repo.Host, []forge.Probe{probeFor(t)}))
	if err != nil {
		return pull, false, err
	}
	all, err := storage.Read(o.Store, storage.Reader.Tasks)
	if err != nil {
		return pull, false, err
	}
	ref, found := pullOf(o.view(t), probed, all)
	if !found {
		return pull, false, nil
	}
	pull, err = o.fetchPull(ctx, ref)
	return pull, err == nil && o.owns(ctx, t, pull), err
}

// probeFor asks about the task's pull request, and about its branch while a new one could turn up.
func probeFor(t task.Task) forge.Probe {
	probe := forge.Probe{Repo: t.Remotes.Upstream.Repo}
	if t.PR != nil {
		probe.Number, probe.Known = t.PR.Ref.Number, t.PR
	}
	if t.PR == nil || t.PR.State == task.PullClosed {
		probe.Branch = t.RemoteBranch()
	}
	return probe
}

// pullOf says which pull request is the task's, going by the answer to probeFor. Once that is fetched, owns has the last word.
func pullOf(s lifecycle.TaskView, probed forge.Probed, all []task.Task) (task.PullRef, bool) {
	taken := func(ref task.PullRef) bool {
		return slices.ContainsFunc(all, func(other task.Task) bool {
			return other.ID != s.Task.ID && other.PR != nil && other.PR.Ref.Is(ref) && (other.Open() || other.PR.State != task.PullOpen)
		})
	}
	if own, found := s.OwnCandidate(probed.Candidates, taken); found {
		return own.Ref, true
	}
	if s.Task.PR != nil {
		return s.Task.PR.Ref, true
	}
	doubtful, found := s.DoubtfulCandidate(probed.Candidates, taken)
	return doubtful.Ref, found
}

// owns settles by the commits what two clocks cannot: a merged pull request that seems older than the
// task is its own if the head is work that the task's branch has held.
func (o *operation) owns(ctx context.Context, t task.Task, pull task.PullRequest) bool {
	if !o.view(t).Predates(pull.PullSummary) {
		return true
	}
	if held, _ := o.heldHead(ctx, t, pull); !held {
		return false
	}
	work, err := o.Git.Commits(ctx, o.clone(t), pull.Head, t.ForkPoint.Commit)
	return err == nil && len(work) > 0
}

// heldHead reports whether the task's local branch has ever held the pull request's head.
func (o *operation) heldHead(ctx context.Context, t task.Task, pull task.PullRequest) (bool, error) {
	if has, err := o.Git.HasCommit(ctx, o.clone(t), pull.Head); err != nil || !has {
		return false, err
	}
	return o.Git.EverHeld(ctx, o.clone(t), t.Branch, pull.Head)
}

func (o *operation) discussion(ctx context.Context, ref task.PullRef) (task.Discussion, error) {
	return task.Only(o.Forge.Discussions(ctx, ref.Repo.Host, []task.PullRef{ref}))
}

func (o *operation) tracker(ref task.IssueRef) (tracker.Tracker, error) {
	tracker, known := o.Trackers[ref.Tracker]
	if !known {
		return nil, fmt.Errorf("this pablo has no tracker %q, which %s is in; upgrade it, or `pablo link` another issue", ref.Tracker, ref.Key)
	}
	return tracker, nil
}

func (o *operation) readIssue(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	tracker, err := o.tracker(ref)
	if err != nil {
		return task.IssueText{}, err
	}
	issue, err := tracker.Read(ctx, ref)
	issue.Issue = maskIssue(issue.Issue)
	return issue, err
}

// observeIssue asks the tracker for the task's issue as it is now.
func (o *operation) observeIssue(ctx context.Context, t task.Task) (task.Issue, error) {
	issues, err := o.tracker(t.Issue.Ref)
	if err != nil {
		return task.Issue{}, err
	}
	watch := watchIssue(o.view(t))
	watch.Reread = true
	issue, err := task.Only(issues.Observe(ctx, []tracker.Watch{watch}))
	return maskIssue(issue), err
}

// maskPull keeps secrets that people have pasted out of the store. It also makes empty lists nil, as
// they come back from there, so that a quiet task compares equal.
func maskPull(pull task.PullRequest) task.PullRequest {
	pull.Title, pull.Activity = noSecrets.Mask(pull.Title), maskActivity(pull.Activity)
	pull.Checks, pull.Reviews = append([]task.Check(nil), pull.Checks...), append([]task.Review(nil), pull.Reviews...)
	for i, check := range pull.Checks {
		pull.Checks[i].Description, pull.Checks[i].URL = noSecrets.Mask(check.Description), noSecrets.Mask(check.URL)
	}
	if talk := pull.Discussion; talk != nil {
		pull.Discussion = &task.Discussion{Comments: maskComments(talk.Comments)}
		for _, review := range talk.Reviews {
			review.Body = noSecrets.Mask(review.Body)
			pull.Discussion.Reviews = append(pull.Discussion.Reviews, review)
		}
		for _, thread := range talk.Threads {
			thread.Comments = maskComments(thread.Comments)
			pull.Discussion.Threads = append(pull.Discussion.Threads, thread)
		}
	}
	return pull
}

func maskComments(comments []task.Comment) (masked []task.Comment) {
	for _, comment := range comments {
		comment.Body = noSecrets.Mask(comment.Body)
		masked = append(masked, comment)
	}
	return masked
}

func maskIssue(issue task.Issue) task.Issue {
	issue.Title, issue.Activity = noSecrets.Mask(issue.Title), maskActivity(issue.Activity)
	return issue
}

func maskActivity(activity task.Activity) task.Activity {
	masked := task.Activity{Labels: append([]string(nil), activity.Labels...)}
	for _, signal := range activity.Signals {
		signal.Text = noSecrets.Mask(signal.Text)
		masked.Signals = append(masked.Signals, signal)
	}
	return masked
}
