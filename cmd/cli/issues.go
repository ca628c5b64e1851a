package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/lookup"
	"pablo/core/query"
	"pablo/core/task"
)

type assignedJSON struct {
	Project task.Project `json:"project"`
	Title   string       `json:"title"`
	issueJSON
}

func newIssues(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:        "issues",
		SuggestFor: []string{"inbox"},
		Short:      "Ask the trackers for your assigned issues that have no task",
		Example:    "  pablo issues --json",
		Args:       needs(0, 0),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			if mustHaveProject(ctx, e) != nil {
				a.registerHere(ctx, e)
				if err := mustHaveProject(ctx, e); err != nil {
					return err
				}
			}
			a.progress("asking the trackers")
			inbox, failure := e.RefreshInbox(ctx, task.Project(a.project))
			inbox.Items = slices.DeleteFunc(inbox.Items, func(item task.InboxItem) bool { return item.Issue == nil })
			switch {
			case failure != nil && len(inbox.Items) == 0: // an empty list would be a lie
			case asJSON:
				if err := printJSON(a, list(inbox.Items, newAssignedJSON)); err != nil {
					return err
				}
			default:
				a.print(a.printer(a.out).Issues(inbox))
				if len(inbox.Items) > 0 && failure == nil {
					a.hint("`pablo start KEY` in its repository, or `pablo start URL` anywhere, begins one")
				}
			}
			if failure != nil && len(inbox.Items) > 0 {
				a.warn([]string{"what a failing tracker said last time is listed in place of its answer"})
			}
			return failure
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func mustHaveProject(ctx context.Context, e *engine.Engine) error {
	snapshot, err := e.Snapshot(ctx, query.Filter{})
	if err == nil && len(snapshot.Projects) == 0 {
		return lookup.ErrNoProject
	}
	return err
}

func newAssignedJSON(item task.InboxItem) assignedJSON {
	issue := item.Issue
	return assignedJSON{Project: item.Project, Title: issue.Title, issueJSON: issueJSON{Key: issue.Ref.Key, URL: issue.URL, Status: issue.Status}}
}
