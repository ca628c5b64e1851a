package listing_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"pablo/core/query"
	"pablo/core/timeline/timelinetest"
)

func TestShowDrawsAWorkflowsPhasesBeforeItsReport(t *testing.T) {
	t.Parallel()
	run := timelinetest.Delivery(1, 12, ago(10))
	for _, width := range []int{0, 80} {
		shown := ansi.Strip(printer(t, "auto", width).Show(query.Detail{Card: failing(), Runs: []query.RunView{{Run: run}}}))
		if _, after, _ := strings.Cut(shown, "2 tries"); !strings.Contains(after, "a comma split the field") || !strings.Contains(after, "\n\n  Orders can") && !strings.Contains(after, "\n\nOrders can") {
			t.Errorf("at width %d:\n%s", width, shown)
		}
	}
}

func TestAPipeGetsAGatesLinesUnbroken(t *testing.T) {
	t.Parallel()
	run, long := timelinetest.Delivery(1, 12, ago(10)), strings.Repeat("word ", 60)+"end"
	run.Phases[2].Attempts[0].Gates[1].Output = long
	if got := printer(t, "auto", 0).Phases(run); !strings.Contains(got, long) || strings.Contains(got, "\x1b") {
		t.Errorf("got\n%s", got)
	}
}
