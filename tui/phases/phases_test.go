package phases_test

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"pablo/core/task"
	"pablo/core/timeline/timelinetest"
	"pablo/themes"
	"pablo/tui/cells"
	"pablo/tui/phases"
)

var start = time.Date(2030, time.March, 4, 12, 0, 0, 0, time.UTC)

func theme(t *testing.T, name string, terminal themes.Terminal) *themes.Theme {
	t.Helper()
	theme, err := themes.Load(name, terminal)
	if err != nil {
		t.Fatal(err)
	}
	return theme
}

func check(t *testing.T, run task.Run, name string, width int, want string) {
	t.Helper()
	got := strings.Join(phases.Draw(run, start.Add(4*time.Minute), width, theme(t, name, themes.Terminal{})), "\n")
	if diff := cmp.Diff(strings.ReplaceAll(strings.TrimPrefix(want, "\n"), "'", "`"), got); diff != "" {
		t.Errorf("%s\nin full:\n%s", diff, got)
	}
}

// building is a run that has come as far as the build.
func building(status task.RunStatus, verdict task.PhaseVerdict, summary string) (task.Run, *task.Phase) {
	run := timelinetest.Delivery(1, 7, start)
	run.Status, run.Phases = status, run.Phases[1:3]
	run.Phases[0].Summary, run.Phases[1].Verdict, run.Phases[1].Summary = "", verdict, summary
	run.Started, run.Ended = run.Phases[0].Started, run.Phases[1].Ended
	if status.Active() {
		run.Ended = time.Time{}
	}
	return run, &run.Phases[1]
}

func TestAGreenRun(t *testing.T) {
	t.Parallel()
	check(t, timelinetest.Delivery(1, 1, start), "auto", 80, `
✓ scout    ━━━                        passed             30s   12.5k tok  $0.062
✓ plan        ━━━━━                   passed           1m00s   25.0k tok   $0.12
✓ build 1          ━━━━━✗━━━━━        passed  2 tries  2m20s   75.0k tok   $0.38
✓ review                      ━━━━━━  passed           1m09s   25.0k tok   $0.12
✓ land                             ━  passed              1s
  total    ─────────────────────────                   5m00s  137.5k tok   $0.69

✓ scout  Orders are listed in orders/list.go.
✓ plan  One step.
✓ build 1  Write the rows · Added the writer.
  ✗ attempt 1 failed
    $ go test ./...
    │ --- FAIL: TestQuoting
    │     csv_test.go:31: a comma split the field
✓ review  Approved.`)
}

func TestARunUnderWayInANarrowPlainPane(t *testing.T) {
	t.Parallel()
	run, build := building(task.RunRunning, "", "")
	build.Ended, build.Attempts[1].Ended = time.Time{}, time.Time{}
	check(t, run, "plain", 40, `
+ plan     ====             1m00s  $0.12
~ build 1      =====x=====  2m30s  $0.38
  total    ---------------  3m30s  $0.50

~ build 1  Write the rows
  x attempt 1 failed
    $ go test ./...
    | --- FAIL: TestQuoting
    |     csv_test.go:31: a comma split
    | the field`)
}

func TestAFailureThatComesBackIsShownOnce(t *testing.T) {
	t.Parallel()
	run, build := building(task.RunFailed, task.PhaseFailed, "the failure came back unchanged\n\n```\nthe output again\n```")
	again := &build.Attempts[1]
	again.Problem, again.Signature, again.Gates, again.RolledBack = build.Attempts[0].Problem, build.Attempts[0].Signature, build.Attempts[0].Gates, true
	check(t, run, "auto", 70, `
✓ plan     ━━━━━             passed           1m00s   25.0k tok  $0.12
✗ build 1       ━━━━━✗━━━━✗  failed  2 tries  2m20s   75.0k tok  $0.38
  total    ────────────────                   3m20s  100.0k tok  $0.50

✗ build 1  Write the rows · the failure came back unchanged
  ✗ attempt 1 failed
    $ go test ./...
    │ --- FAIL: TestQuoting
    │     csv_test.go:31: a comma split the field
  ✗ attempt 2 rolled back: just as before`)
}

func TestAHeldRunSaysHowToAnswer(t *testing.T) {
	t.Parallel()
	run, build := building(task.RunHeld, task.PhaseHeld, "which delimiter?")
	run.Hold, build.Attempts = task.Hold{Kind: task.HoldBlocked, Why: build.Summary}, build.Attempts[1:]
	check(t, run, "auto", 70, `
✓ plan     ━━━━━━━━━━━                passed  1m00s   25.0k tok  $0.12
! build 1             ···━━━━━━━━━━!  held    2m20s   75.0k tok  $0.38
  total    ───────── waits shortened          3m20s  100.0k tok  $0.50

! build 1  Write the rows · which delimiter?
! held; 'pablo approve 7' goes on, 'pablo deny 7' ends it`)
}

func TestAnyRunFitsAnyWidthAndStaysText(t *testing.T) {
	t.Parallel()
	coloured := themes.Terminal{Profile: themes.TrueColor, Background: themes.Dark}
	looks := []*themes.Theme{theme(t, "auto", coloured), theme(t, "plain", coloured), theme(t, "auto", themes.Terminal{})}
	rapid.Check(t, func(t *rapid.T) {
		run, width, look := timelinetest.Any(t, start), rapid.IntRange(-1, 200).Draw(t, "width"), rapid.IntRange(0, 2).Draw(t, "theme")
		lines := phases.Draw(run, start, width, looks[look])
		if width > 0 && len(lines) < len(run.Phases) {
			t.Fatalf("%d lines for %d phases", len(lines), len(run.Phases))
		}
		for _, line := range lines {
			if cells.Width(line) > width || strings.ContainsAny(ansi.Strip(line), "\n\t\a") || strings.Contains(line, "\x1b[2J") {
				t.Fatalf("at width %d: %q", width, line)
			}
		}
	})
}
