package tui

import (
	"testing"
	"time"

	"pablo/core/task"
	"pablo/core/timeline/timelinetest"
	"pablo/tui/sample"
)

func TestAWorkflowsLanesGrowOnlyWhileItRunsAndIsOnShow(t *testing.T) {
	building := func(f *fake) {
		run := timelinetest.Delivery(4, sample.Analysed, f.Rest.Now.Add(-3*time.Minute))
		run.Status, run.Ended, run.Report, run.Phases = task.RunRunning, time.Time{}, "", run.Phases[:3]
		build := &run.Phases[2]
		build.Verdict, build.Ended, build.Attempts[1].Ended = "", time.Time{}, time.Time{}
		f.AllRuns = append(f.AllRuns, run)
	}
	scene(t, building, func(c *cockpit) {
		atRest := func() {
			c.pass(2 * time.Second)
			before := c.updates
			c.pass(5 * time.Second)
			if c.updates != before {
				c.t.Fatalf("%d updates with nothing to draw", c.updates-before)
			}
		}
		c.resize(180, 40)
		c.choose(sample.Analysed)
		c.sees("build 1", "1m30s", "a comma split the field")
		c.change(func() { c.Rest.Now, c.Revision = c.Rest.Now.Add(5*time.Second), c.Revision-1 }) // the store stays as it is
		c.pass(time.Second)
		c.sees("1m35s")

		c.choose(sample.Unreviewed)
		atRest()
		c.press("tab tab g")
		c.sees("build 1", "1m35s")
		c.elsewhere(func() { c.AllRuns[3].Status = task.RunStopped })
		c.sees("cut off")
		atRest()
	})
}
