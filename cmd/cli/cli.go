// Package cli is pablo's commands, a file for each, and the wiring of the engine to the world.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"pablo/adapters/machine/proc"
	"pablo/core/fault"
)

// The exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// errReported is a failure whose causes have been printed already.
var errReported = errors.New("failed")

// Main runs pablo with the process's arguments, and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a := newApp(streams{in: os.Stdin, out: os.Stdout, err: os.Stderr}, os.Getenv)
	proc.Observe(a.debugLog.Record)
	root := newRoot(a)
	ran, err := root.ExecuteContextC(ctx)
	a.endProgress()
	if err == nil {
		return exitDone
	}
	if !a.parsed {
		err = fault.Usagef("%s\nSee `%s --help`.", err, ran.CommandPath())
	}
	if !errors.Is(err, errReported) {
		a.printError(err.Error())
	}
	return exitStatus(err)
}

func exitStatus(err error) int {
	if status, is := errors.AsType[statusError](err); is {
		return int(status)
	}
	if _, configuration := errors.AsType[*fault.ConfigError](err); configuration || fault.IsUsage(err) {
		return exitUsage
	}
	return exitFailed
}

// Root is the tree of commands, for writing their manual.
func Root() *cobra.Command {
	return newRoot(newApp(streams{os.Stdin, os.Stdout, os.Stderr}, os.Getenv))
}
