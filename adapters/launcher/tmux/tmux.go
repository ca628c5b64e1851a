// Package tmux runs each supervisor in a tmux window, where its log can be watched.
package tmux

import (
	"context"
	"strings"
	"time"

	"pablo/adapters/catalog"
	"pablo/adapters/machine/proc"
	"pablo/adapters/machine/supervisor"
	"pablo/core/agent"
	"pablo/core/machine"
	"pablo/core/task"
)

const (
	program = "tmux"
	timeout = 5 * time.Second
)

// Launcher uses the server that pablo runs in, or else the user's default one. It starts no server.
type Launcher struct{ Elsewhere supervisor.Delegated }

var _ machine.Launcher = Launcher{}

// Describe is the launcher's entry in the catalog.
func Describe() catalog.Launcher {
	return catalog.Launcher{
		Name:    agent.Tmux,
		Program: catalog.Program{Name: program, Oldest: "2.0", VersionFlag: "-V", Variables: []string{"TMUX_TMPDIR"}},
		Open:    func(home catalog.Home) machine.Launcher { return Launcher{Elsewhere: home.Delegated()} },
	}
}

// Launch opens the window without switching to it. The window closes when the run ends.
func (l Launcher) Launch(ctx context.Context, run task.Run) error {
	return l.Elsewhere.Start(ctx, run.ID, func(words []string) error {
		// tmux expands formats in a name. Given several words it runs them without a shell.
		args := append([]string{"new-window", "-d", "-c", "/", "-n", strings.ReplaceAll(supervisor.Title(run), "#", "##"), "--"}, words...)
		return proc.Command{Name: program, Args: args, Timeout: timeout, LogStderr: true}.Run(ctx)
	})
}
