package phases

import (
	"fmt"
	"slices"
	"strings"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/task"
	"pablo/core/timeline"
	"pablo/tui/cells"
)

// A failure that was fixed later shows fewer lines of its gate's output.
const fixedFailureLines, openFailureLines = 4, 20

// results is what each phase came to, with the attempts that failed on the way.
func (p painter) results(t timeline.Timeline, hold task.Hold) []string {
	var lines []string
	for _, lane := range t.Lanes {
		var failures []string
		for _, try := range lane.Tries {
			if try.Standing.Tone == board.Bad {
				failures = append(failures, p.failedAttempt(lane, try)...)
			}
		}
		tone := board.Quiet
		if lane.Verdict == task.PhaseFailed || lane.Verdict == task.PhaseHeld {
			tone = lane.Standing.Tone
		}
		summary := p.in(tone, timeline.Gist(lane.Summary))
		if lane.Verdict == task.PhaseHeld && hold.Question != "" {
			summary = p.in(tone, "has a question")
		}
		if about := cells.Join(" "+p.Muted.Render(p.Glyphs.Separator)+" ", cells.Line(lane.Title), summary); about != "" || len(failures) > 0 {
			heading := cells.Join(gap, p.Strong.Render(cells.Line(lane.Label)), about)
			lines = slices.Concat(lines, p.hanging(p.mark(lane.Standing.Tone)+" ", heading), failures)
		}
	}
	return lines
}

func (p painter) failedAttempt(lane timeline.Lane, try timeline.Try) []string {
	most := fixedFailureLines
	if lane.Verdict != task.PhasePassed && !slices.ContainsFunc(lane.Tries[try.Number:], isNewFailure) {
		most = openFailureLines
	}
	var problem string
	var gates []string
	switch {
	case try.Repeats:
		problem = "just as before"
	case !try.RedGate() && cells.Line(try.Problem) != cells.Line(lane.Summary):
		problem = cells.Line(try.Problem)
	}
	for _, gate := range try.Gates {
		if !gate.Passed && !try.Repeats {
			gates = append(gates, p.gate(gate, most)...)
		}
	}
	if len(lane.Tries) == 1 && problem == "" && !try.RolledBack {
		return gates
	}
	heading := cells.Join(": ", fmt.Sprintf("attempt %d %s", try.Number, try.Standing.Text), problem)
	return append(p.hanging(gap+p.mark(board.Bad)+" ", heading), gates...)
}

func isNewFailure(try timeline.Try) bool { return try.Standing.Tone == board.Bad && !try.Repeats }

func (p painter) gate(gate task.GateResult, most int) []string {
	lines := p.hanging(gap+gap+p.Muted.Render("$")+" ", p.Code.Render(cells.Line(gate.Command)))
	output := strings.Trim(cells.Safe(gate.Output), "\n")
	if output == "" {
		return lines
	}
	margin, printed := gap+gap+p.Faint.Render(p.Glyphs.Vertical)+" ", strings.Split(output, "\n")
	if len(printed) > most+1 {
		printed = append(printed[:most], p.Glyphs.Ellipsis+" "+english.Count(len(printed)-most, "more line"))
	}
	for _, line := range printed {
		for _, piece := range cells.Break(line, p.width-cells.Width(margin)) {
			lines = append(lines, margin+p.Muted.Render(piece))
		}
	}
	return lines
}

func (p painter) hold(run task.Run) []string {
	if run.Status != task.RunHeld {
		return nil
	}
	why, answer := "held: "+run.Hold.Why, ""
	if slices.ContainsFunc(run.Phases, func(phase task.Phase) bool { return phase.Summary == run.Hold.Why }) {
		why = "held"
	}
	if run.Hold.Question != "" {
		why, answer = "held", fmt.Sprintf("`pablo tell %d -m TEXT` answers, `pablo deny %[1]d` ends it", run.Task)
	} else if run.Hold.ForPerson() {
		answer = fmt.Sprintf("`pablo approve %d` goes on, `pablo deny %[1]d` ends it", run.Task)
	}
	return p.hanging(p.mark(board.Warning)+" ", p.in(board.Warning, cells.Join("; ", why, answer)))
}

// hanging wraps styled text under itself, after a lead.
func (p painter) hanging(lead, styled string) []string {
	return cells.Hang(lead, cells.Wrap(styled, p.width-cells.Width(lead)))
}
