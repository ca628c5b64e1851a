// Package runs decides the life of a run: when its turn comes, and what each way of ending makes of
// its record. It reads and writes nothing; the ledger does, in a transaction around each call.
package runs

import (
	"fmt"
	"strings"
	"time"

	"pablo/core/task"
	"pablo/core/text"
)

const stoppedEarly = "it was stopped before it had finished"

// Claim gives a queued run to its supervisor.
func Claim(run *task.Run, supervisor int, now time.Time) {
	run.Status, run.Supervisor = task.RunRunning, supervisor
	if run.Started.IsZero() { // a workflow that goes on keeps its start, and the processes of its setup
		run.Started, run.Tag = now, fmt.Sprintf("%d-%d-%d", run.ID, supervisor, now.UnixNano())
	}
}

// Conclude ends a run, and puts the reason for a bad end at the top of its report.
func Conclude(run *task.Run, status task.RunStatus, why string, now time.Time) {
	run.Status, run.Ended, run.Supervisor, run.Doing = status, now, 0, ""
	giveUpMessages(run)
	if why == "" {
		return
	}
	run.Error = text.Brief(why)
	if run.Report != "" {
		why += "\n\n" + run.Report
	}
	run.Report = why
}

// Exit is how a supervisor's work on a run came to its end.
type Exit struct {
	Failure error
	// Hold is set where the failure only says that the run waits.
	Hold task.Hold
	// Cancelled is set where the supervisor was told to end.
	Cancelled bool
}

// Finish records an exit, unless someone else has ended the run already.
func Finish(run *task.Run, exit Exit, now time.Time) {
	switch {
	case run.Status != task.RunRunning:
	case exit.Failure == nil:
		Conclude(run, task.RunDone, "", now)
	case run.Stopping:
		Conclude(run, task.RunStopped, stoppedEarly, now)
	case exit.Hold.Kind != "":
		exit.Hold.Why = text.Brief(exit.Hold.Why)
		run.Status, run.Hold, run.Supervisor = task.RunHeld, exit.Hold, 0
		run.Report = heldLead(exit.Hold) + run.Report
	case exit.Cancelled:
		Conclude(run, task.RunInterrupted, fmt.Sprintf("its supervisor was told to end; `%s` runs it again", repeatCommand(*run)), now)
	default:
		Conclude(run, task.RunFailed, exit.Failure.Error(), now)
	}
}

// heldLead is the first paragraph of a held run's report.
func heldLead(hold task.Hold) string {
	if hold.Question != "" {
		return fmt.Sprintf("%s asks: %s\n\n", hold.Agent, hold.Question)
	}
	return "Held, since " + hold.Why + "\n\n"
}

// ReportBesideQuestion is a run's report for a screen that shows its question elsewhere.
func ReportBesideQuestion(run task.Run) string {
	if run.Hold.Question == "" {
		return run.Report
	}
	return strings.TrimPrefix(run.Report, heldLead(run.Hold))
}

// Orphan ends a running run whose supervisor has died.
func Orphan(run *task.Run, now time.Time) {
	if run.Status == task.RunRunning {
		Conclude(run, task.RunInterrupted, fmt.Sprintf("its supervisor died; `%s` runs it again", repeatCommand(*run)), now)
	}
}

// repeatCommand is the command that repeats a run.
func repeatCommand(run task.Run) string {
	switch {
	case run.Flow == nil && run.Follows.First != 0:
		return fmt.Sprintf("pablo tell %d --run %d -m MESSAGE", run.Task, run.ID)
	case run.Name == task.Resolver:
		return fmt.Sprintf("pablo sync %d --apply", run.Task)
	case run.Flow != nil:
		return fmt.Sprintf("pablo run %s %d", run.Name, run.Task)
	}
	return fmt.Sprintf("pablo agent %s %d", run.Name, run.Task)
}

// AskToStop ends a run that is queued, and marks one that is running for its supervisor.
func AskToStop(run *task.Run, now time.Time) {
	if run.Status == task.RunQueued {
		Conclude(run, task.RunStopped, "it was stopped before it had started", now)
	}
	run.Stopping = run.Status == task.RunRunning
}

// ForceStop ends a running run whose supervisor has not done so when asked.
func ForceStop(run *task.Run, now time.Time) {
	if run.Status == task.RunRunning {
		Conclude(run, task.RunStopped, stoppedEarly, now)
	}
}

// EndHeld ends a run that is held, and reports whether it was. denied is set where that is the user's answer to the hold.
func EndHeld(run *task.Run, denied bool, now time.Time) bool {
	if run.Status != task.RunHeld {
		return false
	}
	why := stoppedEarly
	if denied {
		why = "you did not let it go on after it was held, since " + run.Hold.Why
	}
	_, run.Report, _ = strings.Cut(run.Report, "\n\n")
	run.Hold = task.Hold{}
	Conclude(run, task.RunStopped, why, now)
	return true
}

// Requeue lets a held or interrupted workflow go on at its phase.
func Requeue(run *task.Run) {
	run.Flow.Released, run.Hold = run.Hold, task.Hold{}
	run.Status, run.Stopping, run.Ended = task.RunQueued, false, time.Time{}
	run.Error, run.Report, run.Fallback = "", "", ""
}

// NoLog explains why a run has no log.
func NoLog(run task.Run) error {
	switch {
	case run.Status.Active():
		return fmt.Errorf("run %d is %s and has no log yet; `pablo logs %d -f` waits for one", run.ID, run.Status, run.ID)
	case run.Started.IsZero():
		return fmt.Errorf("run %d never started, so it has no log: %s", run.ID, run.Error)
	}
	return fmt.Errorf("the log of run %d has been pruned; `pablo show %d` still has its report", run.ID, run.Task)
}
