package timeline_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"pablo/core/task"
	"pablo/core/timeline"
	"pablo/core/timeline/timelinetest"
)

var start = time.Date(2030, time.March, 4, 12, 0, 0, 0, time.UTC)

func TestPhasesTakeTheirShareOfTheAxis(t *testing.T) {
	t.Parallel()
	got := timeline.Of(timelinetest.Delivery(1, 1, start), start.Add(time.Hour))
	if plan := got.Lanes[1]; plan.From != 0.1 || plan.To != 0.3 || got.Took != 5*time.Minute || got.Shortened {
		t.Errorf("the plan is at %v to %v of %v, shortened: %v", plan.From, plan.To, got.Took, got.Shortened)
	}
}

func TestANightOnHoldLeavesRoomForTheWork(t *testing.T) {
	t.Parallel()
	run := timelinetest.Delivery(1, 1, start)
	land := &run.Phases[4]
	land.Started, land.Ended = land.Started.Add(12*time.Hour), land.Ended.Add(12*time.Hour)
	run.Ended = land.Ended
	got := timeline.Of(run, land.Ended)
	if review := got.Lanes[3]; review.To < 0.8 || !got.Shortened || got.Took != 12*time.Hour+5*time.Minute {
		t.Errorf("the review ends at %v of %v, shortened: %v", review.To, got.Took, got.Shortened)
	}
}

func TestAPhaseWithNoVerdictFollowsItsRun(t *testing.T) {
	t.Parallel()
	run := timelinetest.Delivery(1, 1, start)
	run.Phases = run.Phases[:3]
	build := &run.Phases[2]
	build.Verdict, build.Ended, build.Attempts[1].Ended = "", time.Time{}, time.Time{}
	for status, want := range map[task.RunStatus][]string{
		task.RunRunning:     {"running", "8m30s", "failed", "running"},
		task.RunInterrupted: {"cut off", "3m30s", "failed", "cut off"},
	} {
		run.Status = status
		lane := timeline.Of(run, start.Add(10*time.Minute)).Lanes[2]
		got := []string{lane.Standing.Text, timeline.Took(lane.Took()), lane.Tries[0].Standing.Text, lane.Tries[1].Standing.Text}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", status, diff)
		}
	}
}

func TestGatesThatMustFailAreNoFailedAttempt(t *testing.T) {
	t.Parallel()
	run := task.Run{Phases: []task.Phase{{Verdict: task.PhasePassed, Attempts: []task.Attempt{{Gates: []task.GateResult{{Command: "make test"}}}}}}}
	if got := timeline.Of(run, start).Lanes[0].Tries[0].Standing.Text; got != "passed" {
		t.Errorf("the attempt %s", got)
	}
}

func TestAttemptsStayInTheirLaneAndLanesOnTheAxis(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		for _, lane := range timeline.Of(timelinetest.Any(t, start), start).Lanes {
			for _, try := range lane.Work() {
				if ordered := 0 <= lane.From && lane.From <= try.From && try.From <= try.To && try.To <= lane.To && lane.To <= 1; !ordered {
					t.Fatalf("%v is not within %v", try.Stretch, lane.Stretch)
				}
			}
		}
	})
}
