package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/task"
)

func newAdopt(a *app) *cobra.Command {
	var request intake.AdoptRequest
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "adopt PR|BRANCH...",
		Short: "Make tasks of pull requests that you have open",
		Long: `Puts existing work on the board, in the state that it is really in. Nothing changes
on the forge, and no agent starts, until something new happens. A pull request that
somebody else opened is only watched, unless you take it over.`,
		Example: `  pablo adopt --all
  pablo adopt 31 34
  pablo adopt fix-login
  pablo adopt --take-over 35`,
		ValidArgsFunction: a.completeEach(inboxNames(true)),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if request.All == (len(args) > 0) {
				return fault.Usagef("name pull requests or branches, or give --all")
			}
			var ids []task.ID
			var err error
			if request.All {
				ids, err = a.adoptAll(ctx, e, request, asJSON)
			} else {
				ids, err = a.adoptEach(ctx, e, request, args, asJSON)
			}
			if asJSON && (err == nil || len(ids) > 0) {
				return errors.Join(err, a.printTasksJSON(ctx, e, ids))
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&request.All, "all", false, "adopt every open pull request of yours in the projects")
	cmd.Flags().BoolVar(&request.TakeOver, "take-over", false, "treat somebody else's pull request as yours: push to it, and run agents on it")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the tasks as JSON")
	return cmd
}

func (a *app) adoptAll(ctx context.Context, e *engine.Engine, request intake.AdoptRequest, quiet bool) ([]task.ID, error) {
	a.progress("asking the forge")
	request.Where = a.where()
	outcome, err := e.Adopt(ctx, request)
	var ids []task.ID
	for _, event := range outcome.Events {
		if event.Task != 0 && !slices.Contains(ids, event.Task) {
			ids = append(ids, event.Task)
		}
	}
	if !quiet {
		a.print(a.printer(a.out).News(outcome.Events))
		switch {
		case len(ids) > 0:
			a.hint("adopted %s; `pablo` opens the cockpit", english.Count(len(ids), "pull request"))
		case err == nil:
			a.print("you have no open pull request that is not a task already")
			a.hint("only projects are searched; run this inside another clone to add it")
		}
	}
	a.warn(outcome.Warnings)
	return ids, err
}

// adoptEach goes on past one that fails.
func (a *app) adoptEach(ctx context.Context, e *engine.Engine, request intake.AdoptRequest, names []string, quiet bool) (ids []task.ID, failures error) {
	for _, name := range names {
		a.progress("asking the forge")
		outcome, err := a.inProject(ctx, func(where lookup.Where) (ledger.Outcome, error) {
			request.Text, request.Where = name, where
			return e.Adopt(ctx, request)
		})
		if quiet {
			outcome.Events = nil
		}
		failures = errors.Join(failures, a.printOutcome(outcome, err))
		if err != nil {
			continue
		}
		ids = append(ids, outcome.Task.ID)
		if !quiet {
			a.print(describeTask(e, outcome))
		}
	}
	return ids, failures
}

func (a *app) printTasksJSON(ctx context.Context, e *engine.Engine, ids []task.ID) error {
	tasks := make([]taskJSON, len(ids))
	for i, id := range ids {
		detail, err := e.Detail(ctx, id)
		if err != nil {
			return err
		}
		tasks[i] = newTaskJSON(detail.Card)
	}
	return printJSON(a, tasks)
}
