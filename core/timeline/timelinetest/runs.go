// Package timelinetest makes workflow runs for the tests of what draws and exports them.
package timelinetest

import (
	"fmt"
	"time"

	"pgregory.net/rapid"

	"pablo/core/task"
)

// Delivery is a green run of five minutes, in which one gate was red once.
func Delivery(id task.RunID, of task.ID, start time.Time) task.Run {
	at := func(seconds time.Duration) time.Time { return start.Add(seconds * time.Second) }
	turn := func(from, to time.Duration, cost task.USD) task.Attempt {
		return task.Attempt{Started: at(from), Ended: at(to), Usage: task.Usage{Steps: 5, Tokens: int(cost * 200_000), Cost: cost}}
	}
	run := task.Run{
		RunSummary: task.RunSummary{ID: id, Name: "sdlc", Status: task.RunDone}, Task: of, Cause: task.Cause{By: task.ByUser, Why: "asked for"},
		Queued: start, Started: start, Ended: at(300), Report: "Orders can now be exported as **CSV**.",
	}
	add := func(name string, agent task.Agent, summary string, attempts ...task.Attempt) {
		phase := task.Phase{
			Name: name, Kind: task.AgentPhase, Agent: agent, Harness: "opencode", Model: "maker/model-1", Attempts: attempts,
			Started: attempts[0].Started, Ended: attempts[len(attempts)-1].Ended, Verdict: task.PhasePassed, Summary: summary,
		}
		for _, attempt := range attempts {
			phase.Usage = phase.Usage.Plus(attempt.Usage)
		}
		run.Phases, run.Usage = append(run.Phases, phase), run.Usage.Plus(phase.Usage)
	}
	vet := task.GateResult{Command: "go vet ./...", Passed: true, Took: 2 * time.Second}
	red, green := turn(90, 170, 0.25), turn(170, 230, 0.125)
	red.Problem, red.Signature = "`go test ./...` is red", "quoting"
	red.Gates = []task.GateResult{vet, {Command: "go test ./...", Took: 8 * time.Second, Output: "--- FAIL: TestQuoting\n    csv_test.go:31: a comma split the field"}}
	green.Summary, green.Gates = "Quoted the fields.", []task.GateResult{vet, {Command: "go test ./...", Passed: true, Took: 7 * time.Second}}
	add("scout", task.Scout, "Orders are listed in orders/list.go.", turn(0, 30, 0.0625))
	add("plan", task.Planner, "One step.", turn(30, 90, 0.125))
	add("build 1", task.Builder, "Added the writer.", red, green)
	add("review", task.Reviewer, "Approved.", turn(230, 299, 0.125))
	run.Phases[2].Title = "Write the rows"
	run.Phases = append(run.Phases, task.Phase{Name: "land", Kind: task.CodePhase, Started: at(299), Ended: at(300), Verdict: task.PhasePassed})
	return run
}

// Any draws a run from around a moment, with any text, and with times that may be missing or out of order.
func Any(t *rapid.T, around time.Time) task.Run {
	moment := rapid.Map(rapid.Int64Range(-100_000, 100_000), func(seconds int64) time.Time { return around.Add(time.Duration(seconds) * time.Second) })
	end := rapid.OneOf(moment, rapid.Just(time.Time{}))
	words := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"", "在庫を同期する", "👩‍💻 ❤️", "\x1b[2J\x1b]0;x\a", "a\"b\\c\nd\te", "\xff\xfe", `<script>alert(1)</script>`, fmt.Sprintf("%0300d", 1),
	}))
	usage := rapid.Map(rapid.IntRange(0, 5_000_000), func(n int) task.Usage { return task.Usage{Tokens: n, Cost: task.USD(n) / 1e5} })
	gate := rapid.Custom(func(t *rapid.T) task.GateResult {
		return task.GateResult{
			Command: words.Draw(t, "command"), Passed: rapid.Bool().Draw(t, "passed"), Output: words.Draw(t, "output"),
			Took: time.Duration(rapid.Int64Range(0, int64(time.Hour)).Draw(t, "took")),
		}
	})
	attempt := rapid.Custom(func(t *rapid.T) task.Attempt {
		return task.Attempt{
			Started: moment.Draw(t, "started"), Ended: end.Draw(t, "ended"), Summary: words.Draw(t, "summary"), Problem: words.Draw(t, "problem"),
			Gates: rapid.SliceOfN(gate, 0, 3).Draw(t, "gates"), RolledBack: rapid.Bool().Draw(t, "rolled back"), Usage: usage.Draw(t, "usage"),
		}
	})
	phase := rapid.Custom(func(t *rapid.T) task.Phase {
		return task.Phase{
			Name: words.Draw(t, "name"), Title: words.Draw(t, "title"), Roster: task.Roster(words.Draw(t, "roster")), Model: words.Draw(t, "model"),
			Started: moment.Draw(t, "started"), Ended: end.Draw(t, "ended"), Summary: words.Draw(t, "summary"), Usage: usage.Draw(t, "usage"),
			Verdict:  rapid.SampledFrom([]task.PhaseVerdict{"", task.PhasePassed, task.PhaseFailed, task.PhaseHeld}).Draw(t, "verdict"),
			Attempts: rapid.SliceOfN(attempt, 0, 5).Draw(t, "attempts"),
		}
	})
	statuses := []task.RunStatus{task.RunQueued, task.RunRunning, task.RunHeld, task.RunDone, task.RunFailed, task.RunStopped, task.RunInterrupted}
	return task.Run{
		RunSummary: task.RunSummary{
			ID: 1, Name: task.Agent(words.Draw(t, "name")), Status: rapid.SampledFrom(statuses).Draw(t, "status"),
			Error: words.Draw(t, "error"), Hold: task.Hold{Why: words.Draw(t, "hold")},
		},
		Task: 1, Queued: moment.Draw(t, "queued"), Started: end.Draw(t, "started"), Ended: end.Draw(t, "ended"),
		Usage: usage.Draw(t, "usage"), Report: words.Draw(t, "report"), Phases: rapid.SliceOfN(phase, 0, 6).Draw(t, "phases"),
	}
}
