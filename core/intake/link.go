package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/observe"
	"pablo/core/task"
	"pablo/core/tracker"
)

// Link sets a task's issue.
func (in *Intake) Link(ctx context.Context, t task.Task, name string) (task.Task, error) {
	s := in.finder.RepositoryOf(t)
	_, key := lookup.Projects{All: []lookup.Repository{s}}.Narrow(strings.TrimSpace(name))
	ref, isIssue := in.parseIssue(s, key)
	if !isIssue {
		return t, fault.Usagef("%q is not the URL or key of an issue in project %s's tracker (%s)", name, t.Project, s.Tracker)
	}
	issue, err := in.observer.ReadIssue(ctx, ref)
	if err != nil {
		return t, err
	}
	return in.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, step *lifecycle.Step) error {
		tasks, err := tx.Tasks()
		if other, has := lookup.OwnerOfIssue(tasks, t.Project, issue.Ref); has && other.ID != t.ID {
			return fmt.Errorf("task %d has %s already; link that one to another issue, or close it", other.ID, issue.Ref.Key)
		}
		step.Link(issue.Issue)
		return err
	})
}

// mentionedIssues lists the few issues that a pull request may be about, likeliest first.
func (in *Intake) mentionedIssues(s lookup.Repository, pull task.PullSummary, discussion task.Discussion) []task.IssueRef {
	const most = 3
	tracker, has := in.trackers[s.Tracker]
	if !has {
		return nil
	}
	linked := slices.DeleteFunc(slices.Clone(discussion.Closes), func(ref task.IssueRef) bool { return ref.Tracker != s.Tracker })
	refs := slices.Concat(linked, tracker.Mentioned(pull.Branch, pull.Title, discussion.Body, s.Scope()))
	return refs[:min(len(refs), most)]
}

// findIssues gives each adoption the first of its mentioned issues that exists. A tracker that is down
// leaves them unlinked.
func (in *Intake) findIssues(ctx context.Context, adoptions []adoption) {
	type batch struct {
		watches []tracker.Watch
		owners  []*adoption
	}
	batches := map[task.SourceName]batch{}
	for i := range adoptions {
		a := &adoptions[i]
		s := in.ledger.View(task.Task{Project: a.repository.Name, Created: in.ledger.Now(), PR: &a.pull})
		for _, ref := range a.mentioned {
			name := task.TrackerSource(ref.Tracker, ref.Repo.Host)
			watch := tracker.Watch{Ref: ref, Since: s.SignalsSince(), Statuses: s.Rules.Statuses()}
			batches[name] = batch{append(batches[name].watches, watch), append(batches[name].owners, a)}
		}
	}
	for _, b := range batches {
		observed, err := in.trackers[b.watches[0].Ref.Tracker].Observe(ctx, b.watches)
		for i, result := range observed {
			switch {
			case result.Err == nil && b.owners[i].issue == nil:
				issue := observe.MaskIssue(result.Value)
				b.owners[i].issue = &issue
			case result.Err != nil && !errors.Is(result.Err, fault.ErrNotFound):
				err = result.Err
			}
		}
		if err != nil {
			in.ledger.Warnf("some issues could not be looked up, and `pablo link` can set them later: %s", fault.Brief(err))
		}
	}
}
