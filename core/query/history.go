package query

import (
	"slices"
	"time"

	"pablo/core/task"
)

// Moment is a transition, or with none a note.
type Moment struct {
	At   time.Time
	Move *task.Transition
	Note string
}

// Moments is the history with the notes in it, oldest first.
func (d Detail) Moments() (moments []Moment) {
	for i, move := range d.History {
		moments = append(moments, Moment{At: move.At, Move: &d.History[i]})
	}
	for _, note := range d.Notes {
		moments = append(moments, Moment{At: note.At, Note: note.Text})
	}
	slices.SortStableFunc(moments, func(a, b Moment) int { return a.At.Compare(b.At) })
	return moments
}
