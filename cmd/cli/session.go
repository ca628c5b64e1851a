package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/adapters/machine/proc"
	"pablo/core/command"
	"pablo/core/engine"
	"pablo/core/task"
)

func newSession(a *app) *cobra.Command {
	return a.onTask(&cobra.Command{
		Use:     "session [TASK]",
		Short:   "Print the command that reopens the agent's session",
		Long:    "Prints one line that reopens the agent that you last dealt with, or with none, starts the harness in the worktree.",
		Example: `  eval "$(pablo session 3)"`,
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		session, err := e.Session(ctx, t.ID)
		if err == nil {
			a.print(session.Line)
			a.warnOf(session)
		}
		return err
	})
}

func newOpen(a *app) *cobra.Command {
	return a.onTask(&cobra.Command{
		Use:     "open [TASK]",
		Short:   "Reopen the agent's session here",
		Example: "  pablo open 3",
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		w, _ := a.world() // e was made of it
		// What it opens acts as the user.
		if err := w.ports.MayChange(); err != nil {
			return err
		}
		session, err := e.Session(ctx, t.ID)
		if err != nil {
			return err
		}
		a.warnOf(session)
		return proc.Command{Name: session.Words[0], Args: session.Words[1:], Dir: session.Dir, Stdin: a.in, Stdout: a.out, Stderr: a.err}.Attach()
	})
}

func (a *app) warnOf(session command.Session) {
	if session.Warning != "" {
		a.warn([]string{session.Warning})
	}
}
