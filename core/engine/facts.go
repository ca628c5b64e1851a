package engine

import (
	"context"
	"fmt"
	"slices"

	"pablo/core/task"
)

// only unwraps the answer to a batch of one.
func only[T any](results []Result[T], err error) (T, error) {
	if err != nil {
		var none T
		return none, err
	}
	return results[0].Value, results[0].Err
}

func (o *operation) fetchPull(ctx context.Context, ref task.PullRef) (task.PullRequest, error) {
	pull, err := only(o.Forge.Fetch(ctx, ref.Repo.Host, []task.PullRef{ref}))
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
	probed, err := only(o.Forge.Probe(ctx, t.Remotes.Upstream.Repo.Host, []Probe{probeFor(t)}))
	if err != nil {
		return pull, false, err
	}
	all, err := read(o.Store, Reader.Tasks)
	if err != nil {
		return pull, false, err
	}
	ref, found := pullOf(o.subject(t), probed, all)
	if !found {
		return pull, false, nil
	}
	pull, err = o.fetchPull(ctx, ref)
	return pull, err == nil, err
}

func (o *operation) discussion(ctx context.Context, ref task.PullRef) (task.Discussion, error) {
	return only(o.Forge.Discussions(ctx, ref.Repo.Host, []task.PullRef{ref}))
}

func (o *operation) tracker(ref task.IssueRef) (Tracker, error) {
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

// maskPull keeps secrets that people have pasted out of the store.
func maskPull(pull task.PullRequest) task.PullRequest {
	pull.Title, pull.Activity = noSecrets.Mask(pull.Title), maskActivity(pull.Activity)
	pull.Checks = slices.Clone(pull.Checks)
	for i, check := range pull.Checks {
		pull.Checks[i].Description, pull.Checks[i].URL = noSecrets.Mask(check.Description), noSecrets.Mask(check.URL)
	}
	return pull
}

func maskIssue(issue task.Issue) task.Issue {
	issue.Title, issue.Activity = noSecrets.Mask(issue.Title), maskActivity(issue.Activity)
	return issue
}

// maskActivity also makes empty lists nil, as they come back from the store, so that a quiet task compares equal.
func maskActivity(activity task.Activity) task.Activity {
	masked := task.Activity{Labels: append([]string(nil), activity.Labels...)}
	for _, signal := range activity.Signals {
		signal.Text = noSecrets.Mask(signal.Text)
		masked.Signals = append(masked.Signals, signal)
	}
	return masked
}
