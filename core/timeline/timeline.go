// Package timeline is a run as every view shows it: its phases as lanes over time, and its figures in words.
package timeline

import (
	"slices"
	"time"

	"pablo/core/board"
	"pablo/core/task"
)

// Timeline is a run's phases, a lane for each.
type Timeline struct {
	Lanes []Lane
	// Took is the run's own duration, so that no view has two.
	Took time.Duration
	// Shortened is set when a long wait takes less than its share of the axis.
	Shortened bool
}

// Stretch is a piece of time, and its place on an axis from 0 to 1.
type Stretch struct {
	Start, End time.Time
	From, To   float64
}

// Took is its length.
func (s Stretch) Took() time.Duration { return s.End.Sub(s.Start) }

// Lane is one phase.
type Lane struct {
	task.Phase
	Stretch
	// Label tells it from the same phase under another roster.
	Label string
	// Standing is its verdict, or why it has none. Busy means that it is under way.
	Standing board.Remark
	Tries    []Try
}

// Try is one attempt.
type Try struct {
	task.Attempt
	Stretch
	Number   int
	Standing board.Remark
	// Repeats is set when it failed just as the one before.
	Repeats bool
}

// RedGate reports whether a gate failed, whose command and output then tell more than the problem.
func (t Try) RedGate() bool {
	return slices.ContainsFunc(t.Gates, func(gate task.GateResult) bool { return !gate.Passed })
}

// Of lays a run out. What is still under way ends at now.
func Of(run task.Run, now time.Time) Timeline {
	t := Timeline{Took: max(0, run.Duration(now))}
	if run.Status != task.RunRunning {
		now = run.Ended
	}
	for _, phase := range run.Phases {
		t.Lanes = append(t.Lanes, laneOf(phase, run.Status, now))
	}
	if len(t.Lanes) == 0 {
		return t
	}
	axis := newAxis(t.Lanes)
	t.Shortened = axis.shortened
	for i := range t.Lanes {
		lane := &t.Lanes[i]
		axis.place(&lane.Stretch)
		for j := range lane.Tries {
			axis.place(&lane.Tries[j].Stretch)
		}
	}
	return t
}

func laneOf(phase task.Phase, status task.RunStatus, latest time.Time) Lane {
	lane := Lane{Phase: phase, Label: phase.Name, Standing: standing(phase.Verdict, status)}
	if phase.Roster != "" {
		lane.Label = string(phase.Roster) + "/" + phase.Name
	}
	if phase.Verdict != "" {
		latest = phase.Ended
	}
	lane.Stretch = stretch(phase.Started, time.Time{}, latest)
	for i, attempt := range phase.Attempts {
		try, until := Try{Attempt: attempt, Number: i + 1}, latest
		last := i == len(phase.Attempts)-1
		if !last {
			until = phase.Attempts[i+1].Started
		}
		try.Stretch = stretch(later(attempt.Started, phase.Started), attempt.Ended, until)
		try.Standing = tryStanding(try, last, lane.Standing)
		try.Repeats = i > 0 && attempt.Signature != "" && attempt.Signature == phase.Attempts[i-1].Signature
		lane.Tries, lane.End = append(lane.Tries, try), later(lane.End, try.End)
	}
	return lane
}

// stretch never runs backwards, whatever the clock did.
func stretch(start, end, otherwise time.Time) Stretch {
	if end.IsZero() {
		end = otherwise
	}
	return Stretch{Start: start, End: later(start, end)}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func standing(verdict task.PhaseVerdict, status task.RunStatus) board.Remark {
	switch {
	case verdict == task.PhasePassed:
		return board.Remark{Text: string(verdict), Tone: board.Good}
	case verdict == task.PhaseFailed:
		return board.Remark{Text: string(verdict), Tone: board.Bad}
	case verdict != "":
		return board.Remark{Text: string(verdict), Tone: board.Warning}
	case status == task.RunRunning:
		return board.Remark{Text: "running", Tone: board.Busy}
	default:
		return board.Remark{Text: "cut off", Tone: board.Warning}
	}
}

// tryStanding does not go by the last attempt's gates, since a phase may want them to fail.
func tryStanding(try Try, last bool, phase board.Remark) board.Remark {
	switch {
	case try.RolledBack:
		return board.Remark{Text: "rolled back", Tone: board.Bad}
	case try.Problem != "", !last && try.RedGate():
		return standing(task.PhaseFailed, "")
	case last:
		return phase
	case try.Ended.IsZero():
		return standing("", "")
	default:
		return board.Remark{Text: "ended", Tone: board.Quiet}
	}
}

// Work is when the lane was not waiting: its attempts, or with none the whole of it.
func (l Lane) Work() []Try {
	if len(l.Tries) == 0 {
		return []Try{{Stretch: l.Stretch, Standing: l.Standing}}
	}
	return l.Tries
}
