package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/text"
)

const (
	gcPercent = 20
	// gcPercentInDiff is for while a diff is on show. Its lines are all live, so collecting often would only slow it.
	gcPercentInDiff = 150
	// signalGrace is how long an action of the user's may go on after a signal.
	signalGrace = 30 * time.Second
	// killGrace is how long cancelled work gets to end its processes.
	killGrace = 2 * time.Second
)

// Run shows the cockpit until the user quits, ctx ends, or a signal asks it to leave.
// Its error says so if an action of the user's was cut off, or failed unseen.
func Run(ctx context.Context, options Options) error {
	m := newModel(context.WithoutCancel(ctx), options)
	// From the first frame on, staying small all day matters more than a few milliseconds of a poll.
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	program := tea.NewProgram(&eagerRenderer{model: m}, tea.WithInput(options.Input), tea.WithOutput(options.Output),
		tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(rendererFPS), tea.WithoutSignalHandler())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	go m.quitOnSignal(ctx, signals, program.Quit)

	_, err := program.Run()
	if cutOff := m.shutDown(); cutOff != nil {
		return cutOff
	}
	if err != nil {
		return fmt.Errorf("the cockpit lost its terminal: %w", err)
	}
	return nil
}

func (w *world) quitOnSignal(ctx context.Context, signals <-chan os.Signal, quit func()) {
	for ended := ctx.Done(); ; {
		received := os.Interrupt
		select {
		case <-w.backgroundCtx.Done():
			return
		case received = <-signals:
		case <-ended:
			ended = nil
		}
		// A ctrl+c is meant for the program that has the terminal.
		if received != os.Interrupt || !w.attached.Load() {
			quit()
			return
		}
	}
}

// shutDown ends the polls at once, and the user's actions only if the user said so or they take too long.
func (m *model) shutDown() error {
	m.stopBackground()
	doing := text.Line(strings.Join(m.unfinished(), ", "))
	if doing != "" && !m.forcedQuit {
		fmt.Fprintf(m.Output, "Still %s…\n", doing)
		drain(&m.jobWork, signalGrace)
	}
	m.stopJobs()
	drain(&m.jobWork, killGrace)
	drain(&m.backgroundWork, killGrace)
	var unseen []error
	for _, j := range m.jobs {
		if err := j.unseenError(); err != nil {
			unseen = append(unseen, err)
		}
	}
	return errors.Join(unseen...)
}
