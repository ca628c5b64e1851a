package board

import (
	"slices"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Shown is the lanes as views head them. Tasks that are approved and have no QA to wait for get one of their own.
func (b Board) Shown() []Lane {
	i := slices.IndexFunc(b.Lanes, func(lane Lane) bool { return lane.State == task.NeedsTesting })
	if i < 0 {
		return b.Lanes
	}
	tested, approved := b.Lanes[i], b.Lanes[i]
	approved.Name, approved.Emoji = lifecycle.ApprovedName, lifecycle.ApprovedEmoji
	// Each frame asks, and a card is large, so they are copied only where there are both sorts.
	only := func(wanted bool) []Card {
		cards, kept := b.Lanes[i].Cards, 0
		for j := range cards {
			if (cards[j].StateName == lifecycle.ApprovedName) == wanted {
				kept++
			}
		}
		if kept == 0 || kept == len(cards) {
			return cards[:kept]
		}
		return slices.DeleteFunc(slices.Clone(cards), func(card Card) bool { return (card.StateName == lifecycle.ApprovedName) != wanted })
	}
	tested.Cards, approved.Cards = only(false), only(true)
	var lanes []Lane
	if b.HasQA || len(tested.Cards) > 0 {
		lanes = append(lanes, tested)
	}
	if !b.HasQA || len(approved.Cards) > 0 {
		lanes = append(lanes, approved)
	}
	return slices.Concat(b.Lanes[:i], lanes, b.Lanes[i+1:])
}
