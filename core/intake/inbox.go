package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/observe"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// RefreshInbox asks for the user's assigned issues and open pull requests, and returns those that have
// no task. What a failing source gave last time is kept, and the error says what failed.
func (in *Intake) RefreshInbox(ctx context.Context, project task.Project) (task.Inbox, error) {
	projects, err := in.finder.Projects(ctx, lookup.Where{Project: project})
	if err != nil {
		return task.Inbox{}, err
	}
	shared, err := in.ledger.Shared()
	if err != nil {
		return task.Inbox{}, err
	}
	fresh := freshInbox{answered: map[inboxPart]bool{}, failures: projects.Broken}
	for host, repositories := range byHost(projects.All) {
		if source := shared.Sources[task.ForgeSource(host)]; source.Limited && !lifecycle.DueAfter(source.FailedAt, source.RetryAt, in.ledger.Now()) {
			fresh.fail(errors.New(source.Error))
			continue
		}
		in.askForPulls(ctx, host, repositories, &fresh)
		in.askForIssues(ctx, repositories, &fresh)
	}
	inbox, err := in.storeInbox(fresh, project)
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

func (in *Intake) askForPulls(ctx context.Context, host task.Host, repositories []lookup.Repository, fresh *freshInbox) {
	mine, err := in.forge(repositories[0].Name, host).Mine(ctx, host, upstreams(repositories))
	if err != nil {
		fresh.fail(err)
		return
	}
	for _, s := range repositories {
		fresh.answered[inboxPart{s.Name, true}] = true
	}
	for _, pull := range mine {
		if fitting := (lookup.Projects{All: repositories}).OfRepo(pull.Ref.Repo); len(fitting) > 0 {
			pull.Title = text.MaskSecrets(pull.Title)
			fresh.items = append(fresh.items, task.InboxItem{Project: fitting[0].Name, Pull: &pull})
		}
	}
}

func (in *Intake) askForIssues(ctx context.Context, repositories []lookup.Repository, fresh *freshInbox) {
	for name, issues := range in.trackers {
		served := slices.DeleteFunc(slices.Clone(repositories), func(s lookup.Repository) bool { return s.Tracker != name })
		if len(served) == 0 {
			continue
		}
		scopes := make([]tracker.Scope, len(served))
		for i, s := range served {
			scopes[i] = s.Scope()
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
				issue = observe.MaskIssue(issue)
				fresh.items = append(fresh.items, task.InboxItem{Project: served[i].Name, Issue: &issue})
			}
		}
	}
}

func (in *Intake) storeInbox(fresh freshInbox, project task.Project) (inbox task.Inbox, _ error) {
	err := in.ledger.Update(func(tx *ledger.Tx) error {
		stored, err := tx.Inbox()
		if err != nil {
			return err
		}
		stale := slices.DeleteFunc(stored.Items, func(item task.InboxItem) bool {
			_, configured := in.ledger.Settings.Project(item.Project)
			return !configured || fresh.answered[inboxPart{item.Project, item.Pull != nil}]
		})
		stored.Items = append(stale, fresh.items...) //nolint:gocritic // stale is what is left of the same slice
		slices.SortStableFunc(stored.Items, compareInbox)
		if len(fresh.answered) > 0 {
			stored.Fetched = in.ledger.Now()
		}
		tasks, err := tx.PeekTasks()
		inbox = lookup.Unclaimed(stored, tasks, project)
		if err != nil || in.ledger.ByAgent {
			return err
		}
		return tx.PutInbox(stored)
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
