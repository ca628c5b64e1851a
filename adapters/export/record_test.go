package export_test

import (
	"strings"
	"testing"
	"time"

	"pablo/adapters/export"
	"pablo/core/board"
	"pablo/core/expect"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline/timelinetest"
)

var start = time.Date(2030, time.March, 4, 12, 0, 0, 0, time.UTC)

func inShop(run task.Run) query.RunView {
	return query.RunView{Run: run, Project: "shop", Label: "WEB-7"}
}

func delivery() query.RunView { return inShop(timelinetest.Delivery(1, 1, start)) }

func failure() query.RunView {
	return inShop(task.Run{
		RunSummary: task.RunSummary{ID: 2, Name: task.CIAnalyst, Status: task.RunFailed, Error: "it ran out of steps"}, Task: 1,
		Queued: start.Add(time.Hour), Started: start.Add(time.Hour), Ended: start.Add(time.Hour + 20*time.Second), Usage: task.Usage{Tokens: 900, Cost: 0.1},
	})
}

// underWay is the delivery while it builds.
func underWay(status task.RunStatus) query.RunView {
	run := delivery()
	run.Status, run.Ended, run.Phases = status, time.Time{}, run.Phases[:3]
	run.Phases[2].Verdict, run.Phases[2].Ended = "", time.Time{}
	return run
}

func metrics(t testing.TB, runs ...query.RunView) string {
	t.Helper()
	red := board.Card{Task: task.Task{ID: 1, Project: "shop", State: task.CIRed}, YourTurn: true, Flags: []task.Flag{{Kind: task.FlagConflict}}}
	snapshot := query.Snapshot{
		Conditions: query.Conditions{Now: start.Add(2 * time.Hour), Polled: start, SpentToday: 1.5}, Projects: []task.Project{"api", "shop"},
		Board: board.New([]board.Card{red}, lifecycle.BuiltIn()),
	}
	var out strings.Builder
	expect.OK(t, export.Prometheus(&out, snapshot, runs))
	return out.String()
}
