// Package orca runs each analyst's supervisor in a terminal of the Orca app, under the task's worktree.
package orca

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"time"

	"pablo/adapters/catalog"
	"pablo/adapters/machine/proc"
	"pablo/adapters/machine/shell"
	"pablo/adapters/machine/supervisor"
	"pablo/core/agent"
	"pablo/core/machine"
	"pablo/core/task"
)

// timeout is a little over the one that Orca's CLI has for the app.
const timeout = 20 * time.Second

// Launcher needs the app to be running, and to know the repository.
type Launcher struct{ Elsewhere supervisor.Delegated }

var _ machine.SessionManager = Launcher{}

// Describe is the launcher's entry in the catalog.
func Describe() catalog.Launcher {
	return catalog.Launcher{
		Name:    agent.Orca,
		Program: catalog.Program{Name: Program()},
		Open:    func(home catalog.Home) machine.Launcher { return Launcher{Elsewhere: home.Delegated()} },
	}
}

// Program is Orca's CLI. On Linux, plain `orca` is usually the screen reader.
func Program() string {
	if runtime.GOOS == "linux" {
		return "orca-ide"
	}
	return "orca"
}

type envelope struct {
	OK    bool
	Error struct{ Code, Message string }
}

// Launch creates the terminal in the background.
func (l Launcher) Launch(ctx context.Context, run task.Run) error {
	if run.Dir == "" {
		return errors.New("the task has no worktree yet for Orca to show")
	}
	return l.Elsewhere.Start(ctx, run.ID, func(words []string) error {
		out, err := proc.Command{Name: Program(), Timeout: timeout, Args: []string{
			"terminal", "create", "--worktree", "path:" + run.Dir, "--title", supervisor.Title(run), "--command", shell.Quote(words...), "--json",
		}}.Output(ctx)
		var reply envelope
		switch {
		case json.Unmarshal(out, &reply) != nil:
			return cmp.Or(err, errors.New("its answer was not JSON"))
		case !reply.OK:
			return fmt.Errorf("%s; the app must be running and know the repository (`%s repo add --path`)", cmp.Or(reply.Error.Message, reply.Error.Code), Program())
		}
		return err
	})
}

// Host leaves the turn to the profile's own harness: Orca only lends the terminal.
func (Launcher) Host() (agent.Harness, bool) { return nil, false }
