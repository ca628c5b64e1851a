package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/lifecycle"
	"pablo/core/merge"
	"pablo/core/task"
	"pablo/core/text"
)

func newMerge(a *app) *cobra.Command {
	var request merge.Request
	var ignore []string
	var yes bool
	methods := map[task.MergeMethod]*bool{}
	cmd := a.onTask(&cobra.Command{
		Use:        "merge [TASK]",
		SuggestFor: []string{"land", "ship"},
		Short:      "Merge the pull request, and close the task",
		Long: `Looks at the forge afresh, and refuses with the blockers. Otherwise it asks, merges exactly
the commit that it judged, and closes the task, keeping any work that the merge lacks.
With no method named, it takes your usual one. With no terminal it needs --yes.

--ignore passes a blocker of pablo's own: ci, review, threads, qa, unpushed, parent or hold.
Nothing passes the forge's, but --auto has the forge wait for them, or uses its merge queue.`,
		Example: `  pablo merge
  pablo merge 3 --squash --yes
  pablo merge 3 --auto --ignore qa`,
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) (err error) {
		for method, chosen := range methods {
			if *chosen {
				request.Method = method
			}
		}
		for _, kind := range ignore {
			request.Ignore = append(request.Ignore, lifecycle.BlockerKind(strings.TrimSpace(kind)))
		}
		if err := request.Check(); err != nil {
			return err
		}
		if !yes {
			request, err = a.confirmMerge(ctx, e, t.ID, request)
			if err != nil {
				return err
			}
		}
		a.progress("merging")
		outcome, err := e.Merge(ctx, t.ID, request)
		if err := a.printOutcome(outcome, err); err != nil {
			return err
		}
		if outcome.Task.Open() {
			a.hint("pablo closes the task once the forge has merged it")
		}
		return nil
	})
	methods[task.Squash] = cmd.Flags().Bool("squash", false, "squash the commits into one")
	methods[task.MergeCommit] = cmd.Flags().Bool("merge", false, "make a merge commit")
	methods[task.RebaseMerge] = cmd.Flags().Bool("rebase", false, "rebase the commits onto the base")
	cmd.MarkFlagsMutuallyExclusive("squash", "merge", "rebase")
	cmd.Flags().BoolVar(&request.Auto, "auto", false, "leave the wait to the forge's auto-merge or merge queue")
	cmd.Flags().StringSliceVar(&ignore, "ignore", nil, "pass pablo's own blocker of this `kind`")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	completeFlag(cmd, "ignore", cobra.FixedCompletions(text.Strings(lifecycle.IgnorableKinds()), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// confirmMerge shows what would be merged, and returns the request that the user has agreed to.
func (a *app) confirmMerge(ctx context.Context, e *engine.Engine, id task.ID, request merge.Request) (merge.Request, error) {
	a.progress("looking at the forge")
	plan, err := e.PlanMerge(ctx, id)
	if err != nil {
		return request, err
	}
	request.Shown = plan.Task.PR
	if plan.Task.PR.State == task.PullMerged {
		return request, nil // all that is left is to close the task
	}
	if done := plan.Done(); done != "" {
		return request, errors.New(done)
	}
	decided, err := plan.Decide(request)
	if err != nil {
		return request, err
	}
	a.say(a.printer(a.err).MergePlan(plan, decided))
	if !a.canAsk() {
		return request, errors.New("nothing is merged, since there is no terminal to ask on; --yes merges without asking")
	}
	others := slices.DeleteFunc(slices.Clone(plan.Options.Methods), func(method task.MergeMethod) bool {
		return method == decided.Method || request.Method != "" || decided.Method == ""
	})
	question := merge.Verb(decided) + "? [" + strings.Join(append([]string{"y", "N"}, text.Strings(others)...), "/") + "]"
	answer, err := a.ask(ctx, strings.ToUpper(question[:1])+question[1:])
	answer = strings.ToLower(answer)
	named := slices.IndexFunc(others, func(method task.MergeMethod) bool { return answer != "" && strings.HasPrefix(string(method), answer) })
	switch {
	case err != nil:
	case answer == "y" || answer == "yes":
		request.Method = decided.Method
	case named >= 0:
		request.Method = others[named]
	default:
		err = fmt.Errorf("%s is not merged", decided.Pull)
	}
	return request, err
}
