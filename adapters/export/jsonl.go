package export

import (
	"cmp"
	"io"
	"slices"
	"time"

	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline"
)

// These shapes are a promise to programs that read them: fields may be added, never changed.

// entry is one line. It has the fields of a run or those of a transition.
type entry struct {
	Type    string       `json:"type"`
	At      time.Time    `json:"at"`
	Project task.Project `json:"project"`
	Task    task.ID      `json:"task"`
	Label   string       `json:"label"`
	By      task.Actor   `json:"by"`
	Why     string       `json:"why"`
	*transitionFields
	*runFields
}

type transitionFields struct {
	From task.State `json:"from"`
	To   task.State `json:"to"`
}

type runFields struct {
	ID      task.RunID     `json:"id"`
	Name    task.Agent     `json:"name"`
	Status  task.RunStatus `json:"status"`
	Error   string         `json:"error"`
	Harness task.Harness   `json:"harness"`
	Model   string         `json:"model"`
	effort
	Report string        `json:"report"`
	Phases []phaseFields `json:"phases"`
}

type phaseFields struct {
	Name    string            `json:"name"`
	Kind    task.PhaseKind    `json:"kind"`
	Title   string            `json:"title"`
	Roster  task.Roster       `json:"roster"`
	Agent   task.Agent        `json:"agent"`
	Model   string            `json:"model"`
	Verdict task.PhaseVerdict `json:"verdict"`
	Summary string            `json:"summary"`
	effort
	Attempts []attemptFields `json:"attempts"`
}

type attemptFields struct {
	Summary    string `json:"summary"`
	Problem    string `json:"problem"`
	RolledBack bool   `json:"rolled_back"`
	effort
	Gates []gateFields `json:"gates"`
}

type gateFields struct {
	Command string  `json:"command"`
	Passed  bool    `json:"passed"`
	Seconds float64 `json:"seconds"`
	Output  string  `json:"output"`
}

type effort struct {
	Started *time.Time `json:"started"`
	Ended   *time.Time `json:"ended"`
	Seconds float64    `json:"seconds"`
	Steps   int        `json:"steps"`
	Tokens  int        `json:"tokens"`
	Cost    task.USD   `json:"cost_usd"`
}

// JSONL writes one object for each run and each transition of the tasks, oldest first.
func JSONL(to io.Writer, tasks []query.Detail, now time.Time) error {
	var entries []entry
	for _, t := range tasks {
		for _, move := range t.History {
			entries = append(entries, entry{
				Type: "transition", At: move.At.UTC(), Project: t.Project, Task: t.ID, Label: t.Label(), By: move.By, Why: move.Why,
				transitionFields: &transitionFields{From: move.From, To: move.To},
			})
		}
		for _, run := range t.Runs {
			entries = append(entries, entry{
				Type: "run", At: run.Queued.UTC(), Project: t.Project, Task: t.ID, Label: t.Label(), By: run.Cause.By, Why: run.Cause.Why,
				runFields: newRunFields(run, now),
			})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Task, b.Task)) })
	return writeJSON(to, entries...)
}

func newRunFields(run query.RunView, now time.Time) *runFields {
	fields := &runFields{
		ID: run.ID, Name: run.Name, Status: run.Status, Error: run.Error, Harness: run.Harness, Model: run.Model,
		effort: newEffort(run.Started, run.Ended, run.Duration(now), run.Usage), Report: run.Report, Phases: []phaseFields{},
	}
	for _, lane := range timeline.Of(run.Run, now).Lanes {
		phase := phaseFields{
			Name: lane.Name, Kind: lane.Kind, Title: lane.Title, Roster: lane.Roster, Agent: lane.Agent, Model: lane.Model, Verdict: lane.Verdict,
			Summary: lane.Summary, effort: newEffort(lane.Started, lane.Ended, lane.Took(), lane.Usage), Attempts: []attemptFields{},
		}
		for _, try := range lane.Tries {
			phase.Attempts = append(phase.Attempts, newAttemptFields(try))
		}
		fields.Phases = append(fields.Phases, phase)
	}
	return fields
}

func newAttemptFields(try timeline.Try) attemptFields {
	fields := attemptFields{
		Summary: try.Summary, Problem: try.Problem, RolledBack: try.RolledBack,
		effort: newEffort(try.Started, try.Ended, try.Took(), try.Usage), Gates: []gateFields{},
	}
	for _, gate := range try.Gates {
		fields.Gates = append(fields.Gates, gateFields{Command: gate.Command, Passed: gate.Passed, Seconds: seconds(gate.Took), Output: gate.Output})
	}
	return fields
}

func newEffort(started, ended time.Time, took time.Duration, usage task.Usage) effort {
	return effort{Started: orNull(started), Ended: orNull(ended), Seconds: seconds(took), Steps: usage.Steps, Tokens: usage.Tokens, Cost: usage.Cost}
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1e3 }

func orNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}
