package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"pablo/adapters/config"
	"pablo/cmd/cli/demo"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/task"
	"pablo/themes"
	"pablo/tui/listing"
	"pablo/tui/markdown"
)

func newDemo(a *app) *cobra.Command {
	var once bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try pablo on made-up work, with nothing but git",
		Long: `Opens the cockpit on a temporary home with real git repositories. The forge, the
tracker, the agent and the people are simulated, and answer what you do. Your own
tasks and settings are neither read nor changed, and nothing is left behind.

With --once, or with no terminal, it plays one task's whole life as text.`,
		Example: `  pablo demo
  pablo demo --once`,
		Args: needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if once || !isTerminal(a.in) || !isTerminal(a.out) {
				return a.inDemo(cmd.Context(), a.narrateDemo)
			}
			return a.inDemo(cmd.Context(), a.openDemo)
		},
	}
	cmd.Flags().BoolVar(&once, "once", false, "play one task's whole life as text, and exit")
	return cmd
}

// inDemo moves the process into a throw-away home for the time of show.
func (a *app) inDemo(ctx context.Context, show func(context.Context, *demo.Demo, *world) error) (err error) {
	// Either signal would otherwise end the process before it has cleaned up.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGQUIT)
	defer stop()
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	defer signal.Stop(brokenPipes)
	// Even an error is drawn without a look at the user's own theme.
	a.world = func() (*world, error) { return nil, errors.New("the demo has no home yet") }
	d, err := demo.New(ctx)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(d.Close(), err) }()

	// A shell that the cockpit opens inherits this, so a pablo typed there stays out of the user's home too.
	if err := os.Setenv("PABLO_HOME", d.Home()); err != nil {
		return err
	}
	paths, err := config.Locate(a.getenv)
	if err != nil {
		return err
	}
	w := wire(paths, a.getenv)
	w.config = d.Simulate(paths, &w.ports)
	a.world = func() (*world, error) { return w, nil }
	if err := show(ctx, d, w); err == nil || ctx.Err() == nil {
		return err
	}
	return errReported // the user has interrupted it, and needs no account of what was cut short
}

func (a *app) openDemo(ctx context.Context, d *demo.Demo, w *world) error {
	a.progress("making up a few days of work")
	if err := d.Open(ctx); err != nil {
		return err
	}
	a.endProgress()
	morning, end := context.WithCancel(ctx)
	var playing sync.WaitGroup
	defer playing.Wait()
	defer end()
	playing.Go(func() { d.Play(morning) })
	return a.cockpit(ctx, w, cockpitOptions{
		where:  lookup.Where{Project: task.Project(a.project)},
		banner: "Demo: the forge, tracker, agent and people are simulated. Try any key.",
	})
}

func (a *app) narrateDemo(ctx context.Context, d *demo.Demo, _ *world) error {
	theme, err := themes.Load("auto", themes.Detect(a.out, a.getenv))
	if err != nil {
		return err
	}
	width, _, _ := term.GetSize(int(a.out.Fd()))
	a.print("One task's life. pablo and git are real; the forge, tracker, agent and people are simulated.\n\n")
	err = d.Narrate(ctx, func(moment demo.Moment) { a.print(momentText(moment, theme, width)) })
	if err == nil {
		a.print("\nAll of it was temporary, and is gone. In a terminal, `pablo demo` opens the cockpit on such a world.")
	}
	return err
}

// momentText is a line under the time and the actor. Only a diagnosis of CI is given in full.
func momentText(moment demo.Moment, theme *themes.Theme, width int) string {
	const (
		actorWidth = 14
		indent     = len("15:04  ") + actorWidth
		// A report is prose, which is wrapped even for a pipe.
		narrowestReport, widestReport = 30, 78
	)
	did := moment.Did
	if moment.Event != nil {
		event := *moment.Event
		event.Task = 0 // there is only one, so it goes unnamed
		did = listing.New(theme, width, moment.At).Events([]ledger.Event{event})
	}
	lines := []string{theme.Muted.Render(moment.At.Format(time.TimeOnly[:5])) + "  " + theme.Accent.Render(fmt.Sprintf("%-*s", actorWidth, cmp.Or(moment.Who, "pablo"))) + did}
	report := moment.Report
	if task.Agent(moment.Who) != task.CIAnalyst {
		report, _, _ = strings.Cut(report, "\n\n")
	}
	if report != "" {
		room := widestReport
		if width > 0 {
			room = min(max(width-indent-2, narrowestReport), widestReport)
		}
		for _, line := range markdown.Render(report, room, theme) {
			lines = append(lines, strings.TrimRight(strings.Repeat(" ", indent+2)+line, " "))
		}
	}
	return strings.Join(lines, "\n")
}
