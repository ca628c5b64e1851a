package timeline

import (
	"slices"
	"time"
)

// longestWait is the most that a wait takes of the axis, as a share of the work.
// A night on hold would otherwise squeeze every phase into one cell.
const longestWait = 0.15

// axis maps each moment at which something starts or ends to a distance from the first.
type axis struct {
	moments   []time.Time
	distances []float64
	shortened bool
}

func newAxis(lanes []Lane) axis {
	var a axis
	var work []Try
	for _, lane := range lanes {
		a.moments = append(a.moments, lane.Start, lane.End)
		work = append(work, lane.Work()...)
	}
	for _, try := range work {
		a.moments = append(a.moments, try.Start, try.End)
	}
	slices.SortFunc(a.moments, time.Time.Compare)
	a.moments = slices.CompactFunc(a.moments, time.Time.Equal)

	// Step i leads from the moment before it to moment i.
	steps, busy, worked := make([]float64, len(a.moments)), make([]bool, len(a.moments)), 0.0
	for i := 1; i < len(steps); i++ {
		from, to := a.moments[i-1], a.moments[i]
		steps[i] = to.Sub(from).Seconds()
		busy[i] = slices.ContainsFunc(work, func(try Try) bool { return !try.Start.After(from) && !try.End.Before(to) })
		if busy[i] {
			worked += steps[i]
		}
	}
	distance := 0.0
	for i, step := range steps {
		if most := worked * longestWait; !busy[i] && worked > 0 && step > most {
			step, a.shortened = most, true
		}
		distance += step
		a.distances = append(a.distances, distance)
	}
	return a
}

func (a axis) place(s *Stretch) { s.From, s.To = a.at(s.Start), a.at(s.End) }

func (a axis) at(moment time.Time) float64 {
	i, _ := slices.BinarySearchFunc(a.moments, moment, time.Time.Compare)
	if i == 0 {
		return 0
	}
	return a.distances[i] / a.distances[len(a.distances)-1]
}
