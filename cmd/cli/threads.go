package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/task"
)

func newThreads(a *app) *cobra.Command {
	var all, asJSON bool
	cmd := a.onTask(&cobra.Command{
		Use:        "threads [TASK]",
		SuggestFor: []string{"comments"},
		Short:      "List the open threads and comments, with your drafts",
		Long: `Lists them oldest first, bots' included, each with a short id that never changes.
A comment on the pull request, or a review's text, is open until you have answered it.`,
		Example: `  pablo threads
  pablo threads 3 --all --json`,
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		threads, err := a.threads(ctx, e, t)
		if err != nil {
			return err
		}
		threads = slices.DeleteFunc(threads, func(thread task.ThreadView) bool { return !all && !thread.Open() })
		switch {
		case asJSON:
			return printJSON(a, list(threads, newThreadJSON))
		case len(threads) == 0:
			a.print(fmt.Sprintf("%s has no open threads", t.PR.Ref))
		default:
			a.print(a.printer(a.out).Threads(threads))
			if t.Open() {
				a.hint("`pablo reply %d --thread ID` answers one, and `pablo send %d` posts the drafts", t.ID, t.ID)
			}
		}
		return nil
	})
	cmd.Flags().BoolVar(&all, "all", false, "include those that are resolved or answered")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// threads are as the forge has them now, or if that is out of reach as they are stored.
func (a *app) threads(ctx context.Context, e *engine.Engine, t task.Task) ([]task.ThreadView, error) {
	a.progress("reading the threads")
	threads, err := e.FreshThreads(ctx, t.ID)
	if err == nil || ctx.Err() != nil {
		return threads, err
	}
	threads, storeErr := e.Threads(ctx, t.ID)
	if storeErr != nil {
		return nil, err
	}
	a.warn([]string{"these are the threads as last seen: " + fault.Brief(err)})
	return threads, nil
}

type threadJSON struct {
	ID          task.ShortID    `json:"id"`
	Kind        task.ThreadKind `json:"kind"`
	Path        *string         `json:"path"`
	Line        *int            `json:"line"`
	Code        string          `json:"code"`
	Resolved    bool            `json:"resolved"`
	Outdated    bool            `json:"outdated"`
	NeedsAnswer bool            `json:"needs_answer"`
	Bot         bool            `json:"bot"`
	Comments    []commentJSON   `json:"comments"`
	Draft       *draftJSON      `json:"draft"`
	Held        string          `json:"held"`
}

type commentJSON struct {
	Author task.Login `json:"author"`
	Body   string     `json:"body"`
	At     timeJSON   `json:"at"`
}

type draftJSON struct {
	Text    string `json:"text"`
	Resolve bool   `json:"resolve"`
}

func newThreadJSON(thread task.ThreadView) threadJSON {
	j := threadJSON{
		ID: thread.Short, Kind: thread.Kind, Code: thread.Code, Resolved: thread.Resolved, Outdated: thread.Outdated,
		NeedsAnswer: thread.NeedsAnswer, Bot: thread.Bot, Held: thread.Held,
		Comments: list(thread.Comments, func(c task.Comment) commentJSON { return commentJSON{c.Author.Login, c.Body, timeJSON(c.At)} }),
	}
	if thread.Path != "" {
		j.Path = &thread.Path
	}
	if thread.Line != 0 {
		j.Line = &thread.Line
	}
	if draft := thread.Draft; draft != nil {
		j.Draft = &draftJSON{draft.Text, draft.Resolve}
	}
	return j
}
