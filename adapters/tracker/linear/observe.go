package linear

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"pablo/adapters/tracker/trackerkit"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// withSignals is the memo of an observation that has read the issue's history.
const withSignals = "history"

// Observe asks each workspace once which issues are as they were, and reads the others.
func (t *Tracker) Observe(ctx context.Context, watches []tracker.Watch) ([]task.Result[task.Issue], error) {
	workspaces := map[string][]int{}
	for i, watch := range watches {
		name := cmp.Or(watch.Ref.Site, watch.Ref.Folder)
		workspaces[name] = append(workspaces[name], i)
	}
	results := make([]task.Result[task.Issue], len(watches))
	var asking sync.WaitGroup
	for _, places := range workspaces {
		group := make([]tracker.Watch, len(places))
		for i, place := range places {
			group[i] = watches[place]
		}
		asking.Go(func() {
			observed, err := trackerkit.Poll{Unchanged: t.unchanged, Look: t.look}.Observe(ctx, group)
			for i, place := range places {
				results[place].Err = err
				if err == nil {
					results[place] = observed[i]
				}
			}
		})
	}
	asking.Wait()
	return trackerkit.Whole(results)
}

func (t *Tracker) unchanged(ctx context.Context, known []task.Issue) ([]string, error) {
	vars := variables{Count: len(known)}
	for _, issue := range known {
		vars.IDs = append(vars.IDs, issue.Ref.ID)
	}
	reply, err := ask[struct{ Issues list[pulse] }](ctx, t.in(known[0].Ref.Folder), opPulses, vars)
	var ids []string
	for _, now := range reply.Issues.Nodes {
		if !now.Trashed && slices.ContainsFunc(known, func(was task.Issue) bool {
			return was.Ref.ID == now.ID && was.Ref.Key == now.Identifier && was.Status == text.Line(now.State.Name) && was.Updated.Equal(now.updated())
		}) {
			ids = append(ids, now.ID)
		}
	}
	return ids, err
}

func (t *Tracker) look(ctx context.Context, watch tracker.Watch) (task.Issue, error) {
	c := t.in(watch.Ref.Folder)
	node, err := c.read(ctx, watch.Ref)
	issue := node.issue(watch.Ref.Folder)
	if err != nil || watch.Since.IsZero() {
		return issue, err
	}
	changes, err := readPages(ctx, c, opHistory, variables{ID: node.ID}, &node.History)
	if err != nil {
		return task.Issue{}, err
	}
	for _, change := range changes {
		issue.Signals = append(issue.Signals, change.signals()...)
	}
	for _, comment := range node.Comments.Nodes {
		issue.Signals = append(issue.Signals, comment.signal(task.Commented, text.Clean(comment.Body)))
	}
	// Linear folds a change into an entry from minutes before, which then bears the earlier time.
	if watch.Known != nil {
		trackerkit.NoteDifferences(&issue, *watch.Known)
	}
	issue.Memo = withSignals
	return issue, nil
}
