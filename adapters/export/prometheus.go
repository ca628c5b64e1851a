package export

import (
	"io"
	"slices"
	"strings"

	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline"
)

// PrometheusType is the media type of what Prometheus writes.
const PrometheusType = "text/plain; version=0.0.4; charset=utf-8"

// Prometheus writes the board as gauges, and the runs, which are oldest first, as counters.
func Prometheus(to io.Writer, snapshot query.Snapshot, runs []query.RunView) error {
	e := &exposition{known: map[string][]string{}}
	measureBoard(e, snapshot)
	measureRuns(e, snapshot, runs)
	measurePhases(e, snapshot, runs)
	return e.write(to)
}

func measureBoard(e *exposition, s query.Snapshot) {
	tasks := e.gauge("pablo_tasks", "Tasks on the board.", "project", "state")
	yourTurn := e.gauge("pablo_tasks_your_turn", "Tasks that wait for their owner.", "project")
	flags := e.gauge("pablo_task_flags", "Flags that are raised on tasks.", "project", "kind")
	for _, project := range s.Projects {
		yourTurn.add(0, string(project))
		for _, lane := range s.Board.Lanes {
			if !lane.Passing {
				tasks.add(0, string(project), string(lane.State))
			}
		}
	}
	for _, card := range s.Board.Cards() {
		tasks.add(1, string(card.Project), string(card.State))
		if !card.Unjudged {
			yourTurn.add(oneIf(card.YourTurn), string(card.Project))
		}
		for _, flag := range card.Flags {
			flags.add(1, string(card.Project), string(flag.Kind))
		}
	}
	polled := e.gauge("pablo_last_poll_timestamp_seconds", "When the last poll was.")
	if !s.Polled.IsZero() {
		polled.add(float64(s.Polled.Unix()))
	}
	e.gauge("pablo_poll_troubles", "Distinct failures of the forges and trackers that are polled.").add(float64(len(s.Troubles)))
	e.gauge("pablo_agents_paused", "1 while queued agents are kept from starting.").add(oneIf(s.Pause != nil))
	e.gauge("pablo_cost_today_usd", "What agents have cost on this local day.").add(float64(s.SpentToday))
}

func measureRuns(e *exposition, s query.Snapshot, runs []query.RunView) {
	open := e.gauge("pablo_open_runs", "Runs that have yet to end, and interrupted workflows.", "project", "status")
	ended := e.counter("pablo_runs_total", "Runs that have ended.", "project", "name", "status")
	took := e.histogram("pablo_run_duration_seconds", "How long the runs took that have ended.",
		[]float64{10, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200}, "project", "name")
	tokens := e.counter("pablo_tokens_total", "Tokens that runs have used.", "project", "name")
	cost := e.counter("pablo_cost_usd_total", "What runs have cost.", "project", "name")
	for _, project := range s.Projects {
		for _, status := range []task.RunStatus{task.RunQueued, task.RunRunning, task.RunHeld} {
			open.add(0, string(project), string(status))
		}
	}
	for _, run := range runs {
		project, name := string(run.Project), string(run.Name)
		tokens.add(float64(run.Usage.Tokens), project, name)
		cost.add(float64(run.Usage.Cost), project, name)
		// An interrupted workflow can be resumed, and a counter must never go down.
		if run.Status.Active() || run.Status == task.RunInterrupted && len(run.Phases) > 0 {
			open.add(1, project, string(run.Status))
			continue
		}
		// A rate sees a series' first step only if the series was there before.
		for _, status := range []task.RunStatus{task.RunDone, task.RunFailed} {
			ended.add(0, project, name, string(status))
		}
		ended.add(1, project, name, string(run.Status))
		if !run.Started.IsZero() {
			took.add(max(0, run.Duration(s.Now).Seconds()), project, name)
		}
	}
}

func measurePhases(e *exposition, s query.Snapshot, runs []query.RunView) {
	labels := []string{"project", "name", "phase"}
	phases := e.counter("pablo_phases_total", "Phases of workflows that have passed or failed.", slices.Concat(labels, []string{"verdict"})...)
	attempts := e.counter("pablo_phase_attempts_total", "Attempts that those phases made.", labels...)
	worked := e.counter("pablo_phase_seconds_total", "Time that those phases worked, without their waits.", labels...)
	tokens := e.counter("pablo_phase_tokens_total", "Tokens that those phases used.", labels...)
	cost := e.counter("pablo_phase_cost_usd_total", "What those phases cost.", labels...)
	gates := e.counter("pablo_gates_total", "Gates that those phases ran.", "project", "verdict")
	for _, run := range runs {
		for _, lane := range timeline.Of(run.Run, s.Now).Lanes {
			if !decided(lane.Verdict) {
				continue
			}
			// The steps of a plan, "build 1" and "build 2", are one kind of phase.
			project, name, phase := string(run.Project), string(run.Name), strings.TrimRight(lane.Name, "0123456789 ")
			phases.add(1, project, name, phase, string(lane.Verdict))
			attempts.add(float64(len(lane.Tries)), project, name, phase)
			tokens.add(float64(lane.Usage.Tokens), project, name, phase)
			cost.add(float64(lane.Usage.Cost), project, name, phase)
			for _, try := range lane.Work() {
				worked.add(try.Took().Seconds(), project, name, phase)
				for _, gate := range try.Gates {
					gates.add(oneIf(gate.Passed), project, string(task.PhasePassed))
					gates.add(oneIf(!gate.Passed), project, string(task.PhaseFailed))
				}
			}
		}
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
