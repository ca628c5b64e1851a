package board

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Board is the cards in their lanes.
type Board struct {
	// Lanes follow the state tables, empty ones included.
	Lanes []Lane
	// HasQA is set if any of its projects calls needs-testing by that name.
	HasQA bool
	// Unjudged is set if its cards are.
	Unjudged bool
	// Awaited are the requests for the user's review, the longest waiting first, and Requests those that have no task yet.
	Awaited, Requests []task.ReviewRequest
}

// Lane is one state's cards: the most pressing first, then the longest waiting.
type Lane struct {
	State task.State
	// Name is its heading.
	Name     string
	Emoji    string
	YourTurn bool
	// Passing is set for a state that tasks only pass through, so that its lane can be hidden while empty.
	Passing bool
	Cards   []Card
}

// New lays cards out by the tables of all projects. A state that is in no table gets a lane as well.
// The board keeps the list that it is given, in another order.
func New(cards []Card, tables ...lifecycle.Table) Board {
	var b Board
	for _, table := range tables {
		for _, row := range table {
			b.lane(row)
		}
	}
	for i := range cards {
		b.lane(lifecycle.Row{State: cards[i].State, Emoji: cards[i].Emoji})
	}
	sort.Slice(cards, func(i, j int) bool { // by index, since a card is too large to copy for each comparison
		return cmp.Or(cmp.Compare(cards[i].State, cards[j].State), ByRank(&cards[i], &cards[j])) < 0
	})
	for first, end := 0, 1; end <= len(cards); end++ {
		if state := cards[first].State; end == len(cards) || cards[end].State != state {
			b.lane(lifecycle.Row{State: state}).Cards, first = cards[first:end:end], end
		}
	}
	slices.SortStableFunc(b.Lanes, func(x, y Lane) int { return trueFirst(x.State != task.Closed, y.State != task.Closed) })
	return b
}

func trueFirst(x, y bool) int {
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
		b.Lanes = append(b.Lanes, Lane{State: row.State, Name: string(row.State), Emoji: row.Emoji, YourTurn: row.YourTurn, Passing: row.Then != "" || row.State == task.Closed})
	}
	return &b.Lanes[i]
}

// Cards lists every card, lane by lane.
func (b Board) Cards() []Card {
	lanes := make([][]Card, len(b.Lanes))
	for i, lane := range b.Lanes {
		lanes[i] = lane.Cards
	}
	return slices.Concat(lanes...)
}

// Only returns the board with just the cards that keep accepts. Lanes that lose none are shared.
func (b Board) Only(keep func(Card) bool) Board {
	lanes := slices.Clone(b.Lanes)
	for i, lane := range lanes {
		if drop := func(card Card) bool { return !keep(card) }; slices.ContainsFunc(lane.Cards, drop) {
			lanes[i].Cards = slices.DeleteFunc(slices.Clone(lane.Cards), drop)
		}
	}
	return Board{Lanes: lanes, HasQA: b.HasQA, Unjudged: b.Unjudged}
}

// Tally counts a board's cards.
type Tally struct {
	Tasks, YourTurn, Unread, Requests int
	// These go by the next steps, and no task is in two of them.
	NeedYou, InProgress, WithAgent int
}

// Tally counts the cards.
func (b Board) Tally() Tally {
	tally := Tally{Requests: len(b.Requests)}
	for _, lane := range b.Lanes {
		for _, card := range lane.Cards {
			tally.Tasks++
			if card.YourTurn {
				tally.YourTurn++
			}
			switch rank := card.Next.Rank; {
			case rank.NeedsYou():
				tally.NeedYou++
			case rank == Unfinished:
				tally.InProgress++
			case rank == WithAgent:
				tally.WithAgent++
			}
			if card.Attention.Unread != "" {
				tally.Unread++
			}
		}
	}
	return tally
}

// NeedsYouWords is "4 need you", and never empty.
func (t Tally) NeedsYouWords() string {
	switch t.NeedYou {
	case 0:
		return "nothing needs you"
	case 1:
		return "1 needs you"
	}
	return fmt.Sprintf("%d need you", t.NeedYou)
}

// InProgressWords is "3 in progress", or empty.
func (t Tally) InProgressWords() string {
	if t.InProgress == 0 {
		return ""
	}
	return fmt.Sprintf("%d in progress", t.InProgress)
}

// WithAgentWords is "2 with agents", or empty.
func (t Tally) WithAgentWords() string {
	switch t.WithAgent {
	case 0:
		return ""
	case 1:
		return "1 with an agent"
	}
	return fmt.Sprintf("%d with agents", t.WithAgent)
}
