package board

import (
	"time"

	"pablo/core/task"
)

// Summary is a board in brief.
type Summary struct {
	Tally
	// Awaited counts the requests for the user's review, with or without a task.
	Awaited int
	States  map[task.State]int
	// Ranked are the tasks that have a next step, the most pressing first.
	Ranked []Brief
	// Oldest is when the oldest task was made.
	Oldest time.Time
}

// Brief is a card in brief.
type Brief struct {
	ID                     task.ID
	Name, StateName, Emoji string
	Next                   Next
}

// Summary sums the board up.
func (b Board) Summary() Summary {
	summary := Summary{Tally: b.Tally(), Awaited: len(b.Awaited), States: map[task.State]int{}, Oldest: b.Oldest()}
	for _, lane := range b.Lanes {
		summary.States[lane.State] = len(lane.Cards)
	}
	for _, card := range b.Ranked() {
		summary.Ranked = append(summary.Ranked, Brief{card.ID, card.Name, card.StateName, card.Emoji, card.Next})
	}
	return summary
}

// Oldest is when the oldest task was made, if there is one.
func (b Board) Oldest() (oldest time.Time) {
	for _, lane := range b.Lanes {
		for i := range lane.Cards {
			if created := lane.Cards[i].Created; oldest.IsZero() || created.Before(oldest) {
				oldest = created
			}
		}
	}
	return oldest
}
