package runs_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"pablo/core/agent"
	"pablo/core/runs"
	"pablo/core/task"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func run(id task.RunID, name task.Agent, status task.RunStatus) task.Run {
	return task.Run{RunSummary: task.RunSummary{ID: id, Name: name, Status: status}, Task: 7}
}

func TestOnlyRunningAgentsTakeSlots(t *testing.T) {
	t.Parallel()
	active := []task.Run{
		run(1, task.Setup, task.RunRunning), run(2, "fix", task.RunHeld), run(3, task.CIAnalyst, task.RunQueued),
		run(4, "build", task.RunRunning), run(5, task.TaskAnalyst, task.RunQueued), run(6, task.Setup, task.RunQueued),
	}
	for slots, want := range map[int]string{0: "[6]", 1: "[6]", 2: "[3 6]", 3: "[3 5 6]"} {
		var ids []task.RunID
		for _, ready := range runs.Startable(active, func(task.Run) int { return slots }) {
			ids = append(ids, ready.ID)
		}
		if got := fmt.Sprint(ids); got != want {
			t.Errorf("with %d slots, got %s, want %s", slots, got, want)
		}
	}
}

func TestEachExitHasItsStatusAndReason(t *testing.T) {
	t.Parallel()
	failure, hold := errors.New("it broke"), task.Hold{Kind: task.HoldCI, Why: "it waits"}
	for _, test := range []struct {
		exit     runs.Exit
		stopping bool
		status   task.RunStatus
		report   string
		pauses   bool
	}{
		{exit: runs.Exit{Cancelled: true}, stopping: true, status: task.RunDone, report: "So far"},
		{exit: runs.Exit{Failure: failure}, status: task.RunFailed, report: "it broke\n\nSo far"},
		{exit: runs.Exit{Failure: failure, Hold: hold, Cancelled: true}, status: task.RunHeld, report: "Held, since it waits"},
		{exit: runs.Exit{Failure: failure, Hold: hold}, stopping: true, status: task.RunStopped, report: "it was stopped"},
		{exit: runs.Exit{Failure: agent.ErrQuotaSpent, Cancelled: true}, status: task.RunInterrupted, report: "`pablo agent ci-analyst 7`"},
		{exit: runs.Exit{Failure: agent.ErrQuotaSpent}, status: task.RunFailed, report: "quota", pauses: true},
		{exit: runs.Exit{Failure: &agent.Tripped{Rail: agent.RailSilence}}, status: task.RunFailed, report: "silence", pauses: true},
		{exit: runs.Exit{Failure: &agent.Tripped{Rail: agent.RailBudget}}, status: task.RunFailed, report: "budget"},
	} {
		got := run(1, task.CIAnalyst, task.RunRunning)
		got.Stopping, got.Report = test.stopping, "So far"
		runs.Finish(&got, test.exit, noon)
		shared := task.Shared{Pause: runs.PauseFor(got, test.exit.Failure, noon)}
		if got.Status != test.status || !strings.Contains(got.Report, test.report) || runs.Paused(shared, noon) != test.pauses || runs.Paused(shared, noon.Add(time.Hour)) {
			t.Errorf("%+v gives %s, %q and the pause %v", test.exit, got.Status, got.Report, shared.Pause)
		}
	}
}

func TestAClockThatIsSetBackProlongsNoPause(t *testing.T) {
	t.Parallel()
	shared := task.Shared{Pause: runs.PauseFor(run(1, task.CIAnalyst, task.RunFailed), agent.ErrQuotaSpent, noon)}
	for since, want := range map[time.Duration]bool{-time.Hour: false, 29 * time.Minute: true, 30 * time.Minute: false} {
		if got := runs.Paused(shared, noon.Add(since)); got != want {
			t.Errorf("%s after the failure, Paused is %t", since, got)
		}
	}
}

func TestARunThatGoesOnKeepsItsStartAndItsProcesses(t *testing.T) {
	t.Parallel()
	got, hold := run(1, "build", task.RunQueued), task.Hold{Kind: task.HoldBlocked, Why: "it asks"}
	got.Flow = &task.Flow{}
	runs.Claim(&got, 100, noon)
	tag := got.Tag
	runs.Finish(&got, runs.Exit{Failure: errors.New("held"), Hold: hold}, noon)
	runs.Requeue(&got)
	runs.Claim(&got, 200, noon.Add(time.Hour))
	if got.Tag != tag || !got.Started.Equal(noon) || got.Supervisor != 200 || got.Flow.Released != hold || got.Report != "" {
		t.Errorf("got %+v", got)
	}
}
