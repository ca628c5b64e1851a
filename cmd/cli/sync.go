package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"pablo/core/board"
	"pablo/core/command"
	"pablo/core/engine"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

type syncOptions struct{ apply, retry, undo, all, json bool }

type syncJSON struct {
	At       timeJSON        `json:"at"`
	Base     task.Branch     `json:"base"`
	Standing task.Standing   `json:"status"`
	Behind   int             `json:"behind"`
	Files    []string        `json:"files"`
	Action   task.SyncAction `json:"action"`
	Why      string          `json:"reason"`
	Tip      task.SHA        `json:"tip"`
	Pushed   bool            `json:"pushed"`
	Run      task.RunID      `json:"run,omitempty"`
}

type syncResultJSON struct {
	Task   task.ID     `json:"task"`
	Branch task.Branch `json:"branch"`
	*syncJSON
}

func newSyncJSON(r *task.SyncReport) *syncJSON {
	if r == nil {
		return nil
	}
	return &syncJSON{timeJSON(r.At), r.Base, r.Standing, r.Behind, list(r.Files, same), r.Action, r.Why, r.Tip, r.Pushed, r.Run}
}

func newSync(a *app) *cobra.Command {
	var options syncOptions
	cmd := &cobra.Command{
		Use:        "sync [TASK]",
		SuggestFor: []string{"rebase", "restack"},
		Short:      "Compare branches with their base; --apply rebases them",
		Long: `Says of each open task whether its branch is up to date, behind or conflicting. Inside a
task's worktree it is that task alone. Nothing changes without --apply, which rebases
in a scratch worktree, has an agent resolve conflicts, and pushes with a lease.
Uncommitted work and other people's pushes are never overwritten, and a branch that
other people rely on is never rewritten.`,
		Example: `  pablo sync
  pablo sync 3 --apply
  pablo sync 3 --undo`,
		Args:              needs(0, 1),
		ValidArgsFunction: a.completeEach(taskNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := a.world()
			if err != nil {
				return err
			}
			// One passphrase for each of fifty pushes would be no better than none.
			return a.sync(cmd.Context(), w.unattended(), args, options)
		},
	}
	cmd.Flags().BoolVar(&options.apply, "apply", false, "rebase and push what is behind or conflicting")
	cmd.Flags().BoolVar(&options.retry, "retry", false, "as --apply, and try again a conflict that the resolver has left to you")
	cmd.Flags().BoolVar(&options.undo, "undo", false, "take the task's branch back to before its last sync")
	cmd.Flags().BoolVar(&options.all, "all", false, "take every task, also inside one's worktree")
	cmd.Flags().BoolVar(&options.json, "json", false, "print JSON")
	for _, flag := range []string{"apply", "retry", "all"} {
		cmd.MarkFlagsMutuallyExclusive("undo", flag)
	}
	return cmd
}

func (a *app) sync(ctx context.Context, e *engine.Engine, args []string, options syncOptions) error {
	if options.undo {
		t, err := a.resolve(ctx, e, args)
		if err != nil {
			return err
		}
		return a.undoSync(ctx, e, t.ID, options.json)
	}
	id, err := a.taskOrAll(ctx, e, args, options.all)
	if err != nil {
		return err
	}
	request := command.SyncRequest{Project: task.Project(a.project), Task: id, Apply: options.apply, Retry: options.retry, Tell: a.progress}
	outcome, err := e.Sync(ctx, request)
	a.warn(outcome.Warnings)
	switch {
	case options.json:
		err = errors.Join(err, printJSON(a, list(outcome.Results, func(r rebase.Result) syncResultJSON {
			return syncResultJSON{r.Task.ID, r.Task.Branch, newSyncJSON(&r.SyncReport)}
		})))
	case err == nil || len(outcome.Results) > 0:
		a.print(a.printer(a.out).Sync(outcome.Results, e.NameOf))
		if isTerminal(a.out) {
			err = errors.Join(err, a.afterSync(ctx, e, request, outcome.Results))
		}
	}
	if err == nil && slices.ContainsFunc(outcome.Results, func(r rebase.Result) bool { return r.Action == task.SyncFailed }) {
		return errReported
	}
	return err
}

func (a *app) undoSync(ctx context.Context, e *engine.Engine, id task.ID, asJSON bool) error {
	a.progress("undoing the last sync")
	outcome, err := e.UndoSync(ctx, id)
	if !asJSON || err != nil {
		return a.printOutcome(outcome, err)
	}
	t := outcome.Task
	undone := task.SyncReport{Base: t.Base, Action: task.SyncUndone, Tip: t.Sync.Last.To, Pushed: t.Sync.Last.Pushed}
	return printJSON(a, []syncResultJSON{{t.ID, t.Branch, newSyncJSON(&undone)}})
}

// afterSync prints the next steps for a person, and follows any resolvers until they end.
func (a *app) afterSync(ctx context.Context, e *engine.Engine, request command.SyncRequest, results []rebase.Result) error {
	if !request.Apply && !request.Retry && slices.ContainsFunc(results, func(r rebase.Result) bool { return board.Syncable(r.SyncReport) }) {
		a.hint("nothing was changed; --apply rebases")
	}
	var failure error
	for _, result := range results {
		if result.Run == 0 || ctx.Err() != nil {
			continue
		}
		a.hint("waiting for run %d, which goes on if you press Ctrl-C", result.Run)
		if err := e.Log(ctx, result.Run, true, a.err); err != nil || ctx.Err() != nil {
			return err
		}
		detail, err := e.Detail(ctx, result.Task.ID)
		if err != nil {
			return err
		}
		for _, run := range detail.Runs {
			if run.ID == result.Run {
				a.print("\n" + a.printer(a.out).Report(run))
				if run.Status != task.RunDone {
					failure = errReported
				}
			}
		}
	}
	return failure
}
