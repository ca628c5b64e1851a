package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"pablo/adapters/config"
	"pablo/adapters/machine/debuglog"
	"pablo/cmd/cli/demo"
	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/query"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/store"
)

// app is what every command shares.
type app struct {
	streams
	getenv func(string) string
	// world is wired on demand, so that --version and --help work in any environment.
	world func() (*world, error)
	// project is the --project flag.
	project string
	// verbose is the --verbose flag.
	verbose  bool
	debugLog *debuglog.Log
	// parsed is set once the arguments have been accepted. An error before that is bad usage.
	parsed bool
	// progressing is set while a line of progress is on the terminal.
	progressing atomic.Bool
}

func newApp(io streams, getenv func(string) string) *app {
	debugLog := new(debuglog.Log)
	return &app{streams: io, getenv: getenv, debugLog: debugLog, world: sync.OnceValues(func() (*world, error) {
		paths, err := config.Locate(getenv)
		if err != nil {
			return nil, &fault.UsageError{Problem: err.Error()}
		}
		debugLog.SaveIn(paths.State)
		w := wire(paths, getenv)
		if getenv("PABLO_HOME") != "" && demo.IsHome(paths) {
			w.config = demo.Visit(paths, &w.ports)
		}
		return w, nil
	})}
}

// engine is for a command that the user has typed.
func (a *app) engine() (*engine.Engine, error) {
	w, err := a.world()
	if err != nil {
		return nil, err
	}
	w = w.reportingWaits(func(holder storage.Holder) { a.say("waiting: " + holder.String()) })
	if a.canAsk() {
		return w.attended(), nil
	}
	return w.unattended(), nil
}

// reportingWaits is a copy of the world that calls tell when another process's lock keeps it waiting.
func (w *world) reportingWaits(tell func(storage.Holder)) *world {
	locks, telling := store.NewLocks(w.paths.State), *w
	locks.Waiting, telling.ports.Locks = tell, locks
	return &telling
}

// where has no folder if the user's has been removed.
func (a *app) where() lookup.Where {
	dir, _ := os.Getwd()
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && dir != "" {
		dir = resolved
	}
	return lookup.Where{Project: task.Project(a.project), Dir: dir}
}

type runFunc = func(*cobra.Command, []string) error

// withWorld is the body of a command that sets pablo up, and so needs more than the engine.
func (a *app) withWorld(run func(ctx context.Context, w *world, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		w, err := a.world()
		if err != nil {
			return err
		}
		return run(cmd.Context(), w, args)
	}
}

// checkProject is for a command that goes on whatever else is wrong, and would pass over a mistyped --project.
func (a *app) checkProject(ctx context.Context, w *world) error {
	if a.project == "" {
		return nil
	}
	_, err := w.unattended().Snapshot(ctx, query.Filter{Project: task.Project(a.project)})
	if !fault.IsUsage(err) {
		return nil
	}
	return err
}

// withEngine is the body of a command that needs the engine.
func (a *app) withEngine(run func(ctx context.Context, e *engine.Engine, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		e, err := a.engine()
		if err != nil {
			return err
		}
		return run(cmd.Context(), e, args)
	}
}

// registerHere makes a project of the repository that the user is in, as the cockpit does. It is for commands
// that only look: an agent may run them, and they meet any other trouble themselves.
func (a *app) registerHere(ctx context.Context, e *engine.Engine) {
	if outcome, err := e.Register(ctx, a.where().Dir); err == nil {
		a.say(a.printer(a.err).Events(outcome.Events))
		a.warn(outcome.Warnings)
	}
}

// resolve finds the task that the first of args names, or with none the task of the user's folder.
func (a *app) resolve(ctx context.Context, e *engine.Engine, args []string) (task.Task, error) {
	name := ""
	if len(args) > 0 {
		name = args[0]
	}
	t, err := e.Resolve(ctx, name, a.where())
	if ambiguous, is := errors.AsType[*lookup.AmbiguousError](err); is && a.canAsk() {
		chosen, err := a.choose(ctx, ambiguous)
		if err != nil {
			return t, err
		}
		return e.Resolve(ctx, strconv.Itoa(int(chosen.Task)), lookup.Where{})
	}
	return t, err
}

// taskOrAll is resolve for a command that can take every task. Zero stands for that.
func (a *app) taskOrAll(ctx context.Context, e *engine.Engine, args []string, all bool) (task.ID, error) {
	switch {
	case all && len(args) > 0:
		return 0, fault.Usagef("name a task or give --all, not both")
	case all:
		return 0, nil
	}
	t, err := a.resolve(ctx, e, args)
	if len(args) == 0 && errors.Is(err, lookup.ErrNoTaskHere) {
		return 0, nil
	}
	return t.ID, err
}

// onTask completes a command whose first argument is a task.
func (a *app) onTask(cmd *cobra.Command, run func(ctx context.Context, e *engine.Engine, t task.Task, rest []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = needs(0, 1)
	}
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = a.completeEach(taskNames)
	}
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		t, err := a.resolve(ctx, e, args)
		if err != nil {
			return err
		}
		return run(ctx, e, t, args[min(1, len(args)):])
	})
	return cmd
}

// onTaskWith completes a command of the form TASK WORD. Inside a task's worktree, the word is enough.
func (a *app) onTaskWith(cmd *cobra.Command, do func(ctx context.Context, e *engine.Engine, id task.ID, word string) (ledger.Outcome, error)) *cobra.Command {
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		// A number alone is more likely a task than the word.
		if len(args) == 1 && strings.Trim(args[0], "0123456789") != "" {
			return nil
		}
		if len(args) < 2 {
			return misuse(cmd, "%s is missing", firstRequired(cmd))
		}
		return needs(2, 2)(cmd, args)
	}
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		last := len(args) - 1
		t, err := a.resolve(ctx, e, args[:last])
		if err != nil {
			return err
		}
		return a.printOutcome(do(ctx, e, t.ID, args[last]))
	})
	return cmd
}

// action completes a command that does one thing to a task, and prints what came of it.
func (a *app) action(cmd *cobra.Command, do func(*engine.Engine, context.Context, task.ID) (ledger.Outcome, error)) *cobra.Command {
	return a.onTask(cmd, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		outcome, err := do(e, ctx, t.ID)
		if err == nil && len(outcome.Events) == 0 && len(outcome.Warnings) == 0 {
			a.print(fmt.Sprintf("%s stays in %s", task.Spoken(e.NameOf(t)), e.StateName(outcome.Task)))
		}
		return a.printOutcome(outcome, err)
	})
}

// inProject runs a request again in the project that the user picks, if it fits several.
func (a *app) inProject(ctx context.Context, run func(lookup.Where) (ledger.Outcome, error)) (ledger.Outcome, error) {
	outcome, err := run(a.where())
	if ambiguous, is := errors.AsType[*lookup.AmbiguousError](err); is && a.canAsk() {
		chosen, err := a.choose(ctx, ambiguous)
		if err != nil {
			return outcome, err
		}
		return run(lookup.Where{Project: chosen.Project})
	}
	return outcome, err
}
