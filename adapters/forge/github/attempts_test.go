package github_test

import (
	"testing"
	"time"

	"pablo/adapters/forge/github/githubtest"
	"pablo/core/task"
)

func TestALaterJobOfTheSameAttemptHidesNoFailure(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	job := func(name string, state task.CheckState, attempt int, minutesAgo time.Duration) githubtest.Check {
		return githubtest.Check{Name: name, State: state, Attempt: attempt, Started: time.Now().Add(-minutesAgo * time.Minute)}
	}
	failed := job("unit", task.CheckFailure, 1, 9)
	for name, test := range map[string]struct {
		later   []githubtest.Check
		counted int
	}{
		"a job that is still running":  {[]githubtest.Check{job("unit", task.CheckInProgress, 1, 5)}, 2},
		"a run that has another cause": {[]githubtest.Check{job("unit", task.CheckSuccess, 1, 5), job("lint", task.CheckFailure, 1, 4)}, 3},
		"a run whose date lags":        {[]githubtest.Check{job("unit", task.CheckSuccess, 1, 5), {Suite: true, State: task.CheckFailure, Ended: failed.Started}}, 2},
		"a re-run":                     {[]githubtest.Check{job("unit", task.CheckInProgress, 2, 5)}, 1},
	} {
		pull.SetChecks(append([]githubtest.Check{failed}, test.later...)...)
		equal(t, "the jobs that count with "+name, len(task.LatestChecks(w.fetch(pull.Ref()).Checks)), test.counted)
	}
}
