package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

func newRun(a *app) *cobra.Command {
	var request string
	var rosters, threads []string
	var detach bool
	about := "Runs a workflow in a scratch worktree, and follows it. Only a green run changes the task's\n" +
		"branch, and only then is the exit status 0. Ctrl-C leaves the run going. The same command\nresumes a run that was interrupted.\n"
	for _, w := range gated.All() {
		about += fmt.Sprintf("\n  %-7s %s", w.Name, w.About)
	}
	cmd := &cobra.Command{
		Use:   "run WORKFLOW [TASK]",
		Short: "Run a workflow, in which agents propose and code decides",
		Long:  about,
		Example: `  pablo run sdlc 3 -m "Retry a failed upload three times"
  pablo run fix --detach
  pablo run address --thread k3x7qa -m "Keep the old name"
  pablo run bench --roster frontier,eco`,
		Args:              needs(1, 2),
		ValidArgsFunction: a.completeEach(workflowNames, taskNames),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			name := task.Agent(args[0])
			if _, err := gated.Find(name); err != nil {
				return fault.Usagef("%s", err)
			}
			t, err := a.resolve(ctx, e, args[1:])
			if err != nil {
				return err
			}
			flow := task.Flow{Request: strings.TrimSpace(request)}
			for _, roster := range rosters {
				flow.Rosters = append(flow.Rosters, task.Roster(strings.TrimSpace(roster)))
			}
			for _, thread := range threads {
				flow.Threads = append(flow.Threads, task.ShortID(strings.TrimSpace(thread)))
			}
			id, outcome, err := e.LaunchWorkflow(ctx, t.ID, name, flow)
			if err != nil || detach {
				err = a.printOutcome(outcome, err)
				if err == nil {
					a.hint("`pablo logs %d -f` follows it, and `pablo show %d` will have its result", id, t.ID)
				}
				return err
			}
			a.say(a.printer(a.err).Events(outcome.Events))
			a.warn(outcome.Warnings)
			return a.followRun(ctx, id)
		}),
	}
	cmd.Flags().StringVarP(&request, "message", "m", "", "what is to be done, or the path of a plan; by default, the task's own `request`")
	cmd.Flags().StringSliceVar(&rosters, "roster", nil, "use the agents of the roster of this `name`; bench takes several")
	cmd.Flags().StringArrayVar(&threads, "thread", nil, "with address: answer only the thread of this `id`; repeat it for more")
	cmd.Flags().BoolVar(&detach, "detach", false, "start the run and return at once")
	completeFlag(cmd, "message", fileNames)
	return cmd
}

func workflowNames(query.Snapshot) []string {
	return list(gated.All(), func(w gated.Workflow) string { return cobra.CompletionWithDesc(string(w.Name), w.About) })
}

// followRun prints a run's progress and then its result, and fails unless that is green.
func (a *app) followRun(ctx context.Context, id task.RunID) error {
	w, err := a.world()
	if err != nil {
		return err
	}
	show, erase := a.runProgress()
	run, err := w.unattended().WatchRun(ctx, id, show)
	erase()
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("run %d goes on without you; `pablo logs %[1]d -f` follows it, and `pablo stop %[1]d` ends it", id)
	}
	if err != nil {
		return err
	}
	a.print(a.printer(a.out).Report(run))
	switch {
	case run.Status == task.RunDone:
		return nil
	case run.Hold.Question != "":
		return fmt.Errorf("%s is held for your answer; `pablo tell %d -m TEXT` gives it, and `pablo deny %[2]d` ends the run", run.Name, run.Task)
	case run.Hold.Kind == task.HoldSession:
		return fmt.Errorf("%s is held, and lands at the first poll after you end your session", run.Name)
	case run.Status == task.RunHeld:
		return fmt.Errorf("%s is held; `pablo approve %d` goes on, and `pablo deny %[2]d` ends it", run.Name, run.Task)
	default:
		return fmt.Errorf("%s did not end green; `pablo logs %d` has the whole story", run.Name, id)
	}
}
