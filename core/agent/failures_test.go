package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"pablo/core/agent"
	"pablo/core/cilog"
	"pablo/core/expect"
	"pablo/core/task"
)

func TestEachOfManyLongLogsKeepsTheErrorInItsMiddle(t *testing.T) {
	t.Parallel()
	briefing := agent.Briefing{Diff: agent.Attachment{Excerpt: numbered("+line %d", 2500)}}
	parts := []string{"lid", "spout", "handle", "plug", "base", "whistle"}
	for _, part := range parts {
		noise := numbered("ERROR retrying request %d", 3000)
		briefing.Failures = append(briefing.Failures, agent.Failure{Log: cilog.Of(noise + "kettle.c:8:5: error: no " + part + "\n" + noise)})
	}
	got := material(briefing)
	for _, part := range parts {
		expect.Contains(t, got, "error: no "+part)
	}
}

func TestAWideMatrixThatFailsAlikeIsShownOnce(t *testing.T) {
	t.Parallel()
	var briefing agent.Briefing
	for shard := range 50 {
		failure := agent.Failure{Check: task.Check{Name: fmt.Sprint("shard ", shard)}, Found: task.Failure{Cause: "error: no lid", Base: task.Green}}
		if shard < 30 {
			failure.Log = cilog.Of(fmt.Sprintf("on machine %d\nerror: no lid\n", shard))
		}
		briefing.Failures = append(briefing.Failures, failure)
	}
	got := material(briefing)
	expect.Contains(t, got, "shard 49", "On the base branch: passes")
	if n := strings.Count(got, "### Check"); n != 1 {
		t.Errorf("there are %d checks", n)
	}
}

func TestAnOutdatedThreadComesWithItsCode(t *testing.T) {
	t.Parallel()
	said := []task.Comment{comment(1, "Name this.")}
	got := material(agent.Briefing{Threads: []task.Thread{{Outdated: true, Code: "+boil(90)", Comments: said}, {Code: "+pour()", Comments: said}}})
	expect.Contains(t, got, "> +boil(90)")
	expect.Lacks(t, got, "pour()")
}

func TestAlikeChecksRepeatOnlyWhatDiffers(t *testing.T) {
	t.Parallel()
	var briefing agent.Briefing
	for shard := range 4 {
		log := fmt.Sprintf("--- FAIL: TestBoil\nit is lukewarm\ngot %d degrees", shard)
		briefing.Failures = append(briefing.Failures, agent.Failure{Found: task.Failure{Cause: log}, Log: cilog.Of(log)})
	}
	got := material(briefing)
	expect.Contains(t, got, "got 3 degrees")
	if n := strings.Count(got, "lukewarm"); n != 2 {
		t.Errorf("the shared line is there %d times, and not just in the cause and the log", n)
	}
}
