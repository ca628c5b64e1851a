package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/tracker"
)

// RefreshInbox asks for the user's assigned issues and open pull requests, and returns those that have
// no task. What a failing source gave last time is kept, and the error says what failed.
func (e *Engine) RefreshInbox(ctx context.Context, project task.Project) (task.Inbox, error) {
	o, err := e.look()
	if err != nil {
		return task.Inbox{}, err
	}
	n, err := o.neighbourhood(ctx, lookup.Where{Project: project}, false)
	if err != nil {
		return task.Inbox{}, err
	}
	shared, err := storage.Read(o.Store, storage.Reader.Shared)
	if err != nil {
		return task.Inbox{}, err
	}
	fresh := freshInbox{answered: map[inboxPart]bool{}, failures: n.broken}
	for host, sites := range byHost(n.sites) {
		if source := shared.Sources[task.ForgeSource(host)]; source.Limited && !lifecycle.DueAfter(source.FailedAt, source.RetryAt, o.now()) {
			fresh.fail(errors.New(source.Error))
			continue
		}
		o.askForPulls(ctx, host, sites, &fresh)
		o.askForIssues(ctx, sites, &fresh)
	}
	inbox, err := o.storeInbox(fresh, project)
	return inbox, errors.Join(append(fresh.failures, err)...)
}

// inboxPart is one project's issues, or its pull requests.
type inboxPart struct {
	project task.Project
	pulls   bool
}

type freshInbox struct {
	items    []task.InboxItem
	answered map[inboxPart]bool
	failures []error
}

func (f *freshInbox) fail(err error) {
	if !slices.ContainsFunc(f.failures, func(other error) bool { return other.Error() == err.Error() }) {
		f.failures = append(f.failures, err)
	}
}

func (o *operation) askForPulls(ctx context.Context, host task.Host, sites []site, fresh *freshInbox) {
	mine, err := o.Forge.Mine(ctx, host, upstreams(sites))
	if err != nil {
		fresh.fail(err)
		return
	}
	for _, s := range sites {
		fresh.answered[inboxPart{s.Name, true}] = true
	}
	for _, pull := range mine {
		if fitting := (neighbourhood{sites: sites}).ofRepo(pull.Ref.Repo); len(fitting) > 0 {
			pull.Title = noSecrets.Mask(pull.Title)
			fresh.items = append(fresh.items, task.InboxItem{Project: fitting[0].Name, Pull: &pull})
		}
	}
}

func (o *operation) askForIssues(ctx context.Context, sites []site, fresh *freshInbox) {
	for name, issues := range o.Trackers {
		served := slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return s.Tracker != name })
		if len(served) == 0 {
			continue
		}
		scopes := make([]tracker.Scope, len(served))
		for i, s := range served {
			scopes[i] = s.scope()
		}
		results, err := issues.Assigned(ctx, scopes)
		if err != nil {
			fresh.fail(err)
			continue
		}
		for i, result := range results {
			if result.Err != nil {
				fresh.fail(fmt.Errorf("project %s: %w", served[i].Name, result.Err))
				continue
			}
			fresh.answered[inboxPart{served[i].Name, false}] = true
			for _, issue := range result.Value {
				issue = maskIssue(issue)
				fresh.items = append(fresh.items, task.InboxItem{Project: served[i].Name, Issue: &issue})
			}
		}
	}
}

func (o *operation) storeInbox(fresh freshInbox, project task.Project) (inbox task.Inbox, _ error) {
	err := o.Store.Update(func(w storage.Writer) error {
		stored, err := w.Inbox()
		if err != nil {
			return err
		}
		stale := slices.DeleteFunc(stored.Items, func(item task.InboxItem) bool {
			_, configured := o.settings.Project(item.Project)
			return !configured || fresh.answered[inboxPart{item.Project, item.Pull != nil}]
		})
		stored.Items = append(stale, fresh.items...) //nolint:gocritic // stale is what is left of the same slice
		slices.SortStableFunc(stored.Items, compareInbox)
		if len(fresh.answered) > 0 {
			stored.Fetched = o.now()
		}
		tasks, err := w.Tasks()
		inbox = unclaimed(stored, tasks, project)
		if err != nil || o.CalledBy != "" {
			return err
		}
		return w.PutInbox(stored)
	})
	return inbox, err
}

// compareInbox puts pull requests first, since they are work already begun, and then the most recently touched.
func compareInbox(a, b task.InboxItem) int {
	rank := func(item task.InboxItem) (int, time.Time) {
		if item.Pull != nil {
			return 0, item.Pull.Updated
		}
		return 1, item.Issue.Updated
	}
	kindA, atA := rank(a)
	kindB, atB := rank(b)
	return cmp.Or(kindA-kindB, atB.Compare(atA))
}
