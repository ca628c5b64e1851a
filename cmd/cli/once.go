package cli

import (
	"context"
	"fmt"
	"strings"

	"pablo/adapters/machine/scheduler"
	"pablo/core/ledger"
	"pablo/core/poll"
	"pablo/core/task"
	"pablo/core/text"
)

type onceOptions struct{ enabled, json, dryRun bool }

type onceJSON struct {
	Busy        bool           `json:"busy"`
	DryRun      bool           `json:"dry_run"`
	Transitions []movementJSON `json:"transitions"`
	Notes       []taskNoteJSON `json:"notes"`
	Problems    []string       `json:"problems"`
}

type movementJSON struct {
	Task task.ID `json:"task"`
	transitionJSON
}

type taskNoteJSON struct {
	Task task.ID `json:"task"`
	Text string  `json:"text"`
}

func (a *app) pollOnce(ctx context.Context, options onceOptions) error {
	w, err := a.world()
	if err != nil {
		return err
	}
	e, request := w.unattended(), poll.Request{Project: task.Project(a.project), Now: true, DryRun: options.dryRun, LeaveCleanUp: true, Hurry: true}
	a.progress("polling")
	report, err := e.Poll(ctx, request)
	// Print these first, since a teardown or a sync can take minutes.
	a.printEvents(report.Events, options)
	keepUp := func(ctx context.Context) (poll.Report, error) { return e.SyncDue(ctx, request) }
	for _, next := range []func(context.Context) (poll.Report, error){report.CleanUp, keepUp} {
		if next == nil || err != nil || report.Busy {
			continue
		}
		var slow poll.Report
		slow, err = next(ctx)
		a.printEvents(slow.Events, options)
		report.Events, report.Problems = append(report.Events, slow.Events...), append(report.Problems, slow.Problems...)
		report.Warnings, report.Unheard = append(report.Warnings, slow.Warnings...), append(report.Unheard, slow.Unheard...)
	}
	a.recordTimerRun(w, report, err)
	switch {
	case options.json && err == nil:
		err = printJSON(a, newOnceJSON(report, options))
	case report.Busy:
		a.say(fmt.Sprintf("another pablo is polling already, as process %d", report.Holder.PID))
	case err == nil && len(report.Events) == 0 && len(report.Problems) == 0 && isTerminal(a.err):
		a.say("nothing has changed")
	}
	if len(report.Unheard) > 0 && isTerminal(a.err) {
		_, _ = a.err.WriteString("\a")
	}
	a.warn(report.Warnings)
	for _, problem := range report.Problems {
		a.printError(problem)
	}
	switch {
	case err != nil:
		return err
	case len(report.Problems) > 0:
		return errReported
	}
	return a.themeOrKeysError()
}

// recordTimerRun saves the problems of a poll that the timer started, for doctor to show.
func (a *app) recordTimerRun(w *world, report poll.Report, failure error) {
	if a.getenv(scheduler.TimerVariable) == "" {
		return
	}
	problems := report.Problems
	if failure != nil {
		problems = append([]string{failure.Error()}, problems...)
	}
	if err := scheduler.RecordRun(w.paths.State, text.MaskSecrets(strings.Join(problems, "; "))); err != nil {
		a.warn([]string{err.Error()})
	}
}

func (a *app) printEvents(events []ledger.Event, options onceOptions) {
	if len(events) > 0 && !options.json {
		a.print(a.printer(a.out).News(events))
	}
}

func newOnceJSON(report poll.Report, options onceOptions) onceJSON {
	j := onceJSON{Busy: report.Busy, DryRun: options.dryRun, Transitions: []movementJSON{}, Notes: []taskNoteJSON{}, Problems: list(report.Problems, same)}
	for _, event := range report.Events {
		if event.Transition != nil {
			j.Transitions = append(j.Transitions, movementJSON{event.Task, newTransitionJSON(*event.Transition)})
		} else {
			j.Notes = append(j.Notes, taskNoteJSON{event.Task, event.Note})
		}
	}
	return j
}
