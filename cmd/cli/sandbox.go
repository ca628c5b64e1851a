package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"pablo/adapters/machine/proc"
	"pablo/adapters/machine/shell"
	"pablo/core/engine"
	"pablo/core/lookup"
	"pablo/core/machine"
)

func newSandbox(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sandbox [TASK] -- COMMAND...",
		Short: "Run a command as a gate would see it",
		Long: `Runs the command inside the sandbox, in the task's worktree or else in the checkout
that you are in, and exits with its status. It can change the files there, but what it
does in git is dropped. If it fails on a path that the sandbox keeps from it, pablo
names the line that opens the path.`,
		Example: "  pablo sandbox 3 -- make test\n  pablo sandbox -- sh -c 'ls -A ~'",
		Args: func(cmd *cobra.Command, args []string) error {
			switch dash := cmd.ArgsLenAtDash(); {
			case dash < 0 || dash == len(args):
				return misuse(cmd, "COMMAND is missing after --")
			case dash > 1:
				return misuse(cmd, "only a task goes before --")
			}
			return nil
		},
		ValidArgsFunction: a.completeEach(taskNames),
	}
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		script, err := a.asGate(ctx, e, args[:cmd.ArgsLenAtDash()])
		if err != nil {
			return err
		}
		if !script.Sandbox.Enabled {
			a.warn([]string{"sandbox.enabled is false, so this runs unconfined, as gates do"})
		}
		script.Text, script.Output = "exec "+shell.Quote(args[cmd.ArgsLenAtDash():]...), a.out
		err = shell.Attached(ctx, script, a.in, a.err)
		if failure, ran := errors.AsType[*proc.Error](err); ran && failure.Code > 0 {
			return statusError(failure.Code)
		}
		return err
	})
	return cmd
}

func (a *app) asGate(ctx context.Context, e *engine.Engine, args []string) (machine.Script, error) {
	t, err := a.resolve(ctx, e, args)
	switch {
	case errors.Is(err, lookup.ErrNoTaskHere):
		return e.AsGateAt(ctx, a.where().Dir)
	case err != nil:
		return machine.Script{}, err
	}
	return e.AsGate(ctx, t.ID)
}

// statusError is the exit status of a program that has spoken for itself.
type statusError int

func (statusError) Error() string { return errReported.Error() }

func (statusError) Unwrap() error { return errReported }
