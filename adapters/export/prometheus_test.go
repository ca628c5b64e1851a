package export_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pablo/core/expect"
	"pablo/core/query"
	"pablo/core/task"
)

func has(t *testing.T, text string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(text, "\n"+line+"\n") {
			t.Errorf("%s is not in\n%s", line, text)
		}
	}
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	twoSteps := delivery()
	twoSteps.Phases[3].Name = "build 2"
	has(t, metrics(t, twoSteps, failure(), failure(), failure()),
		`pablo_tasks{project="shop",state="ci-red"} 1`, `pablo_tasks{project="api",state="ci-red"} 0`,
		`pablo_tasks_your_turn{project="shop"} 1`, `pablo_task_flags{project="shop",kind="conflict"} 1`,
		fmt.Sprint("pablo_last_poll_timestamp_seconds ", start.Unix()), `pablo_cost_today_usd 1.5`,
		`pablo_runs_total{project="shop",name="ci-analyst",status="failed"} 3`,
		`pablo_run_duration_seconds_bucket{project="shop",name="sdlc",le="120"} 0`,
		`pablo_run_duration_seconds_bucket{project="shop",name="sdlc",le="300"} 1`,
		`pablo_run_duration_seconds_bucket{project="shop",name="ci-analyst",le="+Inf"} 3`,
		`pablo_run_duration_seconds_sum{project="shop",name="ci-analyst"} 60`,
		`pablo_tokens_total{project="shop",name="sdlc"} 137500`, `pablo_cost_usd_total{project="shop",name="ci-analyst"} 0.3`,
		`pablo_phases_total{project="shop",name="sdlc",phase="build",verdict="passed"} 2`,
		`pablo_phase_attempts_total{project="shop",name="sdlc",phase="build"} 3`,
		`pablo_phase_seconds_total{project="shop",name="sdlc",phase="build"} 209`,
		`pablo_gates_total{project="shop",verdict="failed"} 1`, `pablo_gates_total{project="shop",verdict="passed"} 3`,
	)
}

func TestAWorkflowThatMayGoOnIsNotCountedYet(t *testing.T) {
	t.Parallel()
	for _, status := range []task.RunStatus{task.RunRunning, task.RunHeld, task.RunInterrupted} {
		text := metrics(t, underWay(status))
		has(t, text, fmt.Sprintf(`pablo_open_runs{project="shop",status=%q} 1`, status))
		if strings.Contains(text, "pablo_runs_total{") || strings.Contains(text, `phase="build"`) {
			t.Errorf("a run that is %s was counted:\n%s", status, text)
		}
	}
}

// odd are runs with a name that needs escaping, and then with more names than a label keeps.
func odd() []query.RunView {
	runs := slices.Repeat([]query.RunView{failure()}, 200)
	for i := range runs {
		runs[i].Name = task.Agent(fmt.Sprint("agent-", i))
	}
	runs[0].Name = "a\"} 1\nb\\\x1b[2J\xff"
	return runs
}

func TestLabelsAreEscapedAndBounded(t *testing.T) {
	t.Parallel()
	text := metrics(t, odd()...)
	has(t, text, "pablo_tokens_total{project=\"shop\",name=\"a\\\"} 1 b\\\\\ufffd\"} 900", `pablo_tokens_total{project="shop",name="other"} 135000`)
	if got := strings.Count(text, "pablo_tokens_total{"); got != 51 {
		t.Errorf("%d series", got)
	}
}

type panel struct {
	Title   string
	Targets []struct{ Expr, LegendFormat string }
}

func panels(t *testing.T) []panel {
	t.Helper()
	file, err := os.ReadFile("../../docs/grafana.json")
	expect.OK(t, err)
	var dashboard struct{ Panels []panel }
	expect.OK(t, json.Unmarshal(file, &dashboard))
	return dashboard.Panels
}

func TestTheGrafanaDashboardAsksForWhatIsEmitted(t *testing.T) {
	t.Parallel()
	text, asked := metrics(t, delivery()), ""
	names, labels := regexp.MustCompile(`pablo_\w+`), regexp.MustCompile(`by \(([\w, ]+)\)|(\w+)[=!]~?"|\{\{(\w+)\}\}`)
	for _, panel := range panels(t) {
		for _, target := range panel.Targets {
			asked += target.Expr
			for _, name := range names.FindAllString(target.Expr, -1) {
				sample := regexp.MustCompile(`(?m)^` + name + `[{ ].*`).FindString(text)
				if sample == "" {
					t.Errorf("%s: there is no %s", panel.Title, name)
				}
				for _, used := range labels.FindAllStringSubmatch(target.Expr+target.LegendFormat, -1) {
					for label := range strings.SplitSeq(strings.Join(used[1:], ""), ", ") {
						if !regexp.MustCompile(`[{,]` + label + `=`).MatchString(sample) {
							t.Errorf("%s: %s has no label %s", panel.Title, name, label)
						}
					}
				}
			}
		}
	}
	manual, err := os.ReadFile("../../docs/export.md")
	expect.OK(t, err)
	for _, family := range regexp.MustCompile(`# TYPE (\w+)`).FindAllStringSubmatch(text, -1) {
		if !strings.Contains(asked, family[1]) || !strings.Contains(string(manual), "`"+family[1]+"`") {
			t.Errorf("%s lacks a panel, or a line in the manual", family[1])
		}
	}
}
