package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/tracker"
)

// Link sets a task's issue.
func (e *Engine) Link(ctx context.Context, id task.ID, name string) (ledger.Outcome, error) {
	return e.command(id, func(o *operation, t task.Task) (task.Task, error) {
		s := site{Project: o.project(t), remotes: t.Remotes}
		_, key := neighbourhood{sites: []site{s}}.narrow(strings.TrimSpace(name))
		ref, isIssue := o.parseIssue(s, key)
		if !isIssue {
			return t, fault.Usagef("%q is not the URL or key of an issue in project %s's tracker (%s)", name, t.Project, s.Tracker)
		}
		issue, err := o.readIssue(ctx, ref)
		if err != nil {
			return t, err
		}
		return o.changeWith(id, func(w storage.Writer, step *lifecycle.Step) error {
			tasks, err := w.Tasks()
			if other, has := ownerOfIssue(tasks, t.Project, issue.Ref); has && other.ID != id {
				return fmt.Errorf("task %d has %s already; link that one to another issue, or close it", other.ID, issue.Ref.Key)
			}
			step.Link(issue.Issue)
			return err
		})
	})
}

// mentionedIssues lists the few issues that a pull request may be about, likeliest first.
func (o *operation) mentionedIssues(s site, pull task.PullSummary, discussion task.Discussion) []task.IssueRef {
	const most = 3
	tracker, has := o.Trackers[s.Tracker]
	if !has {
		return nil
	}
	linked := slices.DeleteFunc(slices.Clone(discussion.Closes), func(ref task.IssueRef) bool { return ref.Tracker != s.Tracker })
	refs := slices.Concat(linked, tracker.Mentioned(pull.Branch, pull.Title, discussion.Body, s.scope()))
	return refs[:min(len(refs), most)]
}

// findIssues gives each adoption the first of its mentioned issues that exists. A tracker that is down
// leaves them unlinked.
func (o *operation) findIssues(ctx context.Context, adoptions []adoption) {
	type batch struct {
		watches []tracker.Watch
		owners  []*adoption
	}
	batches := map[task.SourceName]batch{}
	for i := range adoptions {
		a := &adoptions[i]
		s := o.view(task.Task{Project: a.site.Name, Created: o.now(), PR: &a.pull})
		for _, ref := range a.mentioned {
			name := task.TrackerSource(ref.Tracker, ref.Repo.Host)
			watch := tracker.Watch{Ref: ref, Since: s.SignalsSince(), Statuses: s.Rules.Statuses()}
			batches[name] = batch{append(batches[name].watches, watch), append(batches[name].owners, a)}
		}
	}
	for _, b := range batches {
		observed, err := o.Trackers[b.watches[0].Ref.Tracker].Observe(ctx, b.watches)
		for i, result := range observed {
			switch {
			case result.Err == nil && b.owners[i].issue == nil:
				issue := maskIssue(result.Value)
				b.owners[i].issue = &issue
			case result.Err != nil && !errors.Is(result.Err, fault.ErrNotFound):
				err = result.Err
			}
		}
		if err != nil {
			o.warnf("some issues could not be looked up, and `pablo link` can set them later: %s", fault.Brief(err))
		}
	}
}
