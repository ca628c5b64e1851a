package effect

import (
	"testing"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestAPollGoesOnOnlyWithThePullRequestThatItSaw(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	pull := func(number int, state task.PullState) *task.PullRequest {
		return &task.PullRequest{
			PullSummary: task.PullSummary{Ref: task.PullRef{Number: number}, State: state, Draft: true},
			Checks:      []task.Check{{Name: "unit", State: task.CheckFailure}},
		}
	}
	for stored, want := range map[int]task.State{2: task.Closed, 6: task.CIRed} {
		var pass lifecycle.Pass
		s := lifecycle.Begin(task.Task{ID: 1, State: task.Draft, PR: pull(2, task.PullOpen)}, lifecycle.DefaultRules(), now)
		s.Advance(&pass)
		seen := s.Task()
		changed := seen
		changed.Effects, changed.PR = nil, pull(stored, task.PullMerged)
		s = lifecycle.Begin(changed, s.Rules, now)
		nextEffect(s, nil, Options{Pass: &pass, Confirmed: &seen})
		if s.Task().State != want {
			t.Errorf("having seen #2 and with #%d stored, the poll left the task in %s", stored, s.Task().State)
		}
	}
}
