// Package supervisor starts the detached pablo processes that own runs, and reaches them later.
package supervisor

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"pablo/adapters/machine/proc"
	"pablo/core/machine"
	"pablo/core/task"
)

// Subcommand is the hidden command that a supervisor runs.
const Subcommand = "supervise"

// Headless launches runs with no window.
type Headless struct {
	// Env holds NAME=value pairs that make the supervisor find the same home from any folder.
	Env []string
}

var (
	_ machine.Launcher  = Headless{}
	_ machine.Processes = Processes{}
)

// Words is the command that supervises a run.
func Words(id task.RunID) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("finding pablo's own program: %w", err)
	}
	return []string{self, Subcommand, strconv.Itoa(int(id))}, nil
}

// Launch starts the supervisor in a session of its own, so that it outlives this process and its terminal.
func (h Headless) Launch(_ context.Context, run task.Run) error {
	words, err := Words(run.ID)
	if err != nil {
		return err
	}
	// The folder that pablo was run in may be a worktree that is about to be removed.
	return proc.Command{Name: words[0], Args: words[1:], Dir: "/", Env: h.Env, Unset: []string{proc.TagVariable}}.Detach()
}

// Processes is this machine's process table.
type Processes struct{}

// Self is this process's id.
func (Processes) Self() int { return os.Getpid() }

// Interrupt asks a run's supervisor to end it.
func (Processes) Interrupt(run task.Run) error { return proc.Terminate(run.Supervisor) }

// KillTagged ends every process that a run has started.
func (Processes) KillTagged(tag string) error { return proc.KillTagged(tag) }
