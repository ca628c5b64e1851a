package export

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/timeline"
)

// OTLP writes one line of OTLP JSON: a trace for each run, with spans for its phases, attempts and gates.
// What is still under way is left for a later export, in which all else has the same ids.
func OTLP(to io.Writer, runs []query.RunView, version string) error {
	spans := []span{}
	for _, run := range runs {
		spans = append(spans, runSpans(run)...)
	}
	return writeSpans(to, spans, version)
}

func runSpans(run query.RunView) []span {
	// The time tells this home's run 1 from another's.
	root := rootSpan(fmt.Sprintf("%d/%d", run.ID, run.Queued.UnixNano()), string(run.Name), cmp.Or(run.Started, run.Queued), run.Ended)
	root.Status = statusOf(timeline.Status(run.Status).Tone, run.Error)
	if run.Status == task.RunInterrupted {
		root.Status = statusOf(board.Bad, run.Error)
	}
	root.Attributes = attributes{}.
		whole("pablo.run.id", int(run.ID)).text("pablo.run.status", string(run.Status)).text("pablo.run.why", run.Cause.Why).
		text("pablo.project", string(run.Project)).whole("pablo.task.id", int(run.Task)).text("pablo.task.label", run.Label).
		agent(run.Harness, run.Model, run.Session).usage(run.Usage)
	var spans []span
	if !run.Status.Active() {
		spans = append(spans, root)
	}
	for i, lane := range timeline.Of(run.Run, time.Time{}).Lanes {
		if decided(lane.Verdict) || !run.Status.Active() {
			spans = append(spans, phaseSpans(root.child(i, lane.Label, lane.Start, lane.End), lane)...)
		}
	}
	return spans
}

func decided(verdict task.PhaseVerdict) bool {
	return verdict == task.PhasePassed || verdict == task.PhaseFailed
}

func phaseSpans(phase span, lane timeline.Lane) []span {
	phase.Status = statusOf(lane.Standing.Tone, lane.Summary)
	phase.Attributes = attributes{}.
		text("pablo.phase.kind", string(lane.Kind)).text("pablo.phase.title", lane.Title).text("pablo.phase.verdict", lane.Standing.Text).
		whole("pablo.phase.attempts", len(lane.Tries)).text("pablo.roster", string(lane.Roster)).text("pablo.commit", string(lane.Commit)).
		text("gen_ai.agent.name", string(lane.Agent)).agent(lane.Harness, lane.Model, lane.Session).usage(lane.Usage)
	spans := []span{phase}
	for i, try := range lane.Tries {
		attempt := phase.child(i, fmt.Sprint("attempt ", try.Number), try.Start, try.End)
		attempt.Status = statusOf(try.Standing.Tone, try.Problem)
		attempt.Attributes = attributes{}.
			text("pablo.attempt.verdict", try.Standing.Text).text("pablo.attempt.signature", string(try.Signature)).usage(try.Usage)
		spans = append(append(spans, attempt), gateSpans(attempt, try)...)
	}
	return spans
}

// gateSpans puts the gates back to back at the attempt's end, since only their durations are on record.
func gateSpans(attempt span, try timeline.Try) []span {
	var all time.Duration
	for _, gate := range try.Gates {
		all += gate.Took
	}
	start := try.End.Add(-min(all, try.Took()))
	spans := make([]span, len(try.Gates))
	for i, gate := range try.Gates {
		end := start.Add(min(gate.Took, try.End.Sub(start)))
		spans[i], start = attempt.child(i, "gate "+text.Line(gate.Command), start, end), end
		spans[i].Attributes, spans[i].Status = attributes{}.text("pablo.gate.command", gate.Command), status{Code: statusOK}
		if !gate.Passed {
			spans[i].Status = statusOf(board.Bad, text.FirstLine(gate.Output))
		}
	}
	return spans
}

func statusOf(tone board.Tone, why string) status {
	switch tone {
	case board.Good:
		return status{Code: statusOK}
	case board.Bad:
		return status{Code: statusError, Message: why}
	default:
		return status{}
	}
}

func (a attributes) agent(harness task.Harness, model string, session task.Session) attributes {
	return a.text("pablo.harness", string(harness)).text("gen_ai.request.model", model).text("gen_ai.conversation.id", string(session))
}

func (a attributes) usage(usage task.Usage) attributes {
	return a.whole("pablo.steps", usage.Steps).whole("pablo.tokens", usage.Tokens).with("pablo.cost_usd", value{Number: float64(usage.Cost)})
}
