package runs

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

const quotaPause = 30 * time.Minute

// Paused reports whether queued agents must wait.
func Paused(shared task.Shared, now time.Time) bool {
	pause := shared.Pause
	return pause != nil && (pause.Until.IsZero() || !lifecycle.DueAfter(pause.Until.Add(-quotaPause), pause.Until, now))
}

// PauseFor is the pause that spares the queue a failure which every run would meet, or nil for any other
// failure. Some harnesses wait out a spent quota in silence.
func PauseFor(run task.Run, failure error, now time.Time) *task.Pause {
	tripped, _ := errors.AsType[*agent.Tripped](failure)
	spent := errors.Is(failure, agent.ErrQuotaSpent) || tripped != nil && tripped.Rail == agent.RailSilence
	if run.Status != task.RunFailed || !spent {
		return nil
	}
	return &task.Pause{Why: fmt.Sprintf("run %d: %s", run.ID, run.Error), Until: now.Add(quotaPause)}
}

// Startable goes through the active runs in order, and lists the queued ones whose turn has come.
// slots is how many agents may run at once, as a run's project has it. Setup commands and held runs take none.
func Startable(active []task.Run, slots func(task.Run) int) (ready []task.Run) {
	taken := 0
	for _, run := range active {
		if run.Status == task.RunRunning && run.Name != task.Setup {
			taken++
		}
	}
	for _, run := range active {
		switch {
		case run.Status != task.RunQueued:
		case run.Name == task.Setup:
			ready = append(ready, run)
		case taken < slots(run):
			ready, taken = append(ready, run), taken+1
		}
	}
	return ready
}

// Last is the newest of the runs with that name, or zero. With no name, it is the newest workflow.
func Last(runs []task.Run, name task.Agent) task.Run {
	for _, run := range slices.Backward(runs) {
		if run.Name == name || name == "" && run.Flow != nil {
			return run
		}
	}
	return task.Run{}
}

// MustBeOver refuses to repeat a run that has yet to end.
func MustBeOver(last task.Run) error {
	switch {
	case last.Hold.Question != "":
		return fmt.Errorf("%s has a question; `pablo tell %d -m` answers it, and `pablo deny %[2]d` ends run %d", last.Hold.Agent, last.Task, last.ID)
	case last.Hold.ForPerson():
		return fmt.Errorf("%s is held, since %s; `pablo approve %d` goes on, and `pablo deny %[3]d` ends it", last.Name, last.Hold.Why, last.Task)
	case last.Status.Active():
		return fmt.Errorf("%s is already %s for this task; see `pablo logs %d`", last.Name, last.Status, last.ID)
	}
	return nil
}
