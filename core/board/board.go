package board

import (
	"cmp"
	"slices"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Board is the cards in their lanes.
type Board struct {
	// Lanes follow the state tables, empty ones included.
	Lanes []Lane
}

// Lane is one state's cards: the user's turn first, then the longest waiting.
type Lane struct {
	State    task.State
	Emoji    string
	YourTurn bool
	// Passing is set for a state that tasks do not rest in, so that it needs no place while empty.
	Passing bool
	Cards   []Card
}

// New lays cards out by the tables of all projects. A state that is in no table gets a lane as well.
func New(cards []Card, tables ...lifecycle.Table) Board {
	var b Board
	for _, table := range tables {
		for _, row := range table {
			b.lane(row)
		}
	}
	for _, card := range cards {
		lane := b.lane(lifecycle.Row{State: card.State, Emoji: card.Emoji})
		lane.Cards = append(lane.Cards, card)
	}
	for _, lane := range b.Lanes {
		slices.SortFunc(lane.Cards, func(x, y Card) int {
			return cmp.Or(first(x.YourTurn, y.YourTurn), x.Since.Compare(y.Since), cmp.Compare(x.ID, y.ID))
		})
	}
	slices.SortStableFunc(b.Lanes, func(x, y Lane) int { return first(x.State != task.Closed, y.State != task.Closed) })
	return b
}

func first(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	default:
		return 1
	}
}

func (b *Board) lane(row lifecycle.Row) *Lane {
	i := slices.IndexFunc(b.Lanes, func(lane Lane) bool { return lane.State == row.State })
	if i < 0 {
		i = len(b.Lanes)
		b.Lanes = append(b.Lanes, Lane{State: row.State, Emoji: row.Emoji, YourTurn: row.YourTurn, Passing: row.Then != "" || row.State == task.Closed})
	}
	return &b.Lanes[i]
}

// Cards lists every card, lane by lane.
func (b Board) Cards() []Card {
	var cards []Card
	for _, lane := range b.Lanes {
		cards = append(cards, lane.Cards...)
	}
	return cards
}

// Only returns the board with just the cards that keep accepts.
func (b Board) Only(keep func(Card) bool) Board {
	lanes := slices.Clone(b.Lanes)
	for i, lane := range lanes {
		lanes[i].Cards = slices.DeleteFunc(slices.Clone(lane.Cards), func(card Card) bool { return !keep(card) })
	}
	return Board{Lanes: lanes}
}

// Tally counts a board's cards.
type Tally struct {
	Tasks, YourTurn, Unread int
}

// Tally counts the cards.
func (b Board) Tally() Tally {
	var tally Tally
	for _, lane := range b.Lanes {
		for _, card := range lane.Cards {
			tally.Tasks++
			if card.YourTurn {
				tally.YourTurn++
			}
			if card.Attention.Unread != "" {
				tally.Unread++
			}
		}
	}
	return tally
}
