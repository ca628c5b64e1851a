package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"golang.org/x/term"

	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/timeline"
)

// runProgress shows a run on stderr as it goes. erase clears that before the result is printed.
func (a *app) runProgress() (show func(query.RunView), erase func()) {
	// Redrawing would erase the lines of --verbose.
	if !isTerminal(a.err) || a.getenv("TERM") == "dumb" || a.verbose {
		return a.progressLines(), func() {}
	}
	const frame = 250 * time.Millisecond
	var drawn time.Time
	height := 0
	redraw := func(lines []string) {
		// The return also goes back over the ^C that the terminal has echoed.
		fmt.Fprint(a.err, "\r"+strings.Repeat("\x1b[A", height)+"\x1b[J"+strings.Join(append(lines, ""), "\n"))
		height, drawn = len(lines), time.Now()
	}
	printer := a.printer(a.err)
	return func(run query.RunView) {
		if time.Since(drawn) < frame {
			return
		}
		columns, rows, _ := term.GetSize(int(a.err.Fd()))
		lines := strings.Split(cmp.Or(printer.At(columns, time.Now()).Phases(run.Run), string(run.Name)+" is "+string(run.Status)), "\n")
		// What scrolls off the screen could not be drawn over.
		redraw(lines[:min(len(lines), max(1, rows-1))])
	}, func() { redraw(nil) }
}

// progressLines prints each thing that happens to a run once, a line at a time.
func (a *app) progressLines() func(query.RunView) {
	said := map[string]bool{}
	say := func(about, format string, args ...any) {
		if !said[about] {
			const longest = 200
			said[about] = true
			a.say(text.Cut(text.FirstLine(fmt.Sprintf(format, args...)), longest))
		}
	}
	return func(run query.RunView) {
		for _, phase := range run.Phases {
			name := strings.TrimSpace(string(phase.Roster) + " " + phase.Name)
			if phase.Kind == task.AgentPhase {
				say(name, "%s: %s is at work", name, phase.Agent)
			}
			for i, attempt := range phase.Attempts[:max(0, len(phase.Attempts)-1)] {
				if attempt.Problem != "" {
					say(fmt.Sprint(name, "#", i), "%s: attempt %d went back: %s", name, i+1, attempt.Problem)
				}
			}
			if phase.Verdict != "" {
				say(name+string(phase.Verdict), "%s: %s after %s: %s", name, phase.Verdict, timeline.Took(phase.Ended.Sub(phase.Started)), phase.Summary)
			}
		}
	}
}
