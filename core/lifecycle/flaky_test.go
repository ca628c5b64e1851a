package lifecycle_test

import (
	"fmt"
	"testing"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestOnlyAFailureThatPassesOnTheSameCommitIsAFlake(t *testing.T) {
	t.Parallel()
	var history task.CheckHistory
	var known task.Task
	unit := task.Check{Name: "unit", Workflow: "CI", WorkflowRun: 1}
	see := func(commit int, states ...task.CheckState) {
		for _, state := range states {
			unit.ID, unit.State = unit.ID+1, state
			step := lifecycle.Begin(known, lifecycle.Rules{}, time.Time{})
			step.SeePull(task.PullRequest{Head: task.SHA(fmt.Sprintf("%07d", commit)), Checks: []task.Check{unit}})
			known, history = step.Task(), lifecycle.WithOutcomes(history, step.Outcomes)
		}
	}
	is := func(want string) {
		t.Helper()
		if got := lifecycle.FlakinessIn(history, unit).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	see(1, task.CheckFailure)
	see(2, task.CheckSuccess, task.CheckFailure)
	see(3, task.CheckCancelled, task.CheckSuccess)
	see(4, task.CheckFailure, task.CheckSkipped)
	is("")
	see(5, task.CheckFailure, task.CheckInProgress, task.CheckSuccess, task.CheckFailure, task.CheckSuccess)
	is("flaky: 1 of the last 5")
	for commit := range 19 {
		see(6+commit, task.CheckSuccess)
	}
	is("flaky: 1 of the last 20")
	see(30, task.CheckSuccess)
	is("")
}
