package tui

import (
	"slices"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/tui/view"
)

func (m *model) hint(action, text string) view.Hint {
	return view.Hint{Key: m.keys.Label(action), Text: text}
}

// hints are the footer's: the next step, what else fits the selection, and the ways to all the rest.
func (m *model) hints() []view.Hint {
	if m.filtering {
		return []view.Hint{{Key: "enter", Text: "keep"}, {Key: "esc", Text: "clear"}}
	}
	hints := m.fittingHints(m.target())
	if !m.pane.full {
		hints = append(hints, m.hint("next-turn", "next"), m.hint("new", "new"), m.hint("filter", "filter"))
	}
	return withKeys(append(hints, m.hint("palette", "all"), m.hint("help", "help")))
}

func (m *model) fittingHints(t target) []view.Hint {
	first, turning := m.nextHint(t), []view.Hint{m.hint("back", "back"), m.hint("right", "next page")}
	var outside, rest, last []view.Hint
	switch {
	case m.readingCode():
		return m.codeHints(t)
	case m.amongThreads():
		return slices.Concat(m.threadHints(t), m.roundHints(t), turning)
	case m.pane.full:
		first = append(first, turning...)
	case t.item != nil && t.item.Pull != nil:
		first = []view.Hint{m.hint("open", "adopt"), m.hint("adopt-all", "adopt all")}
	case t.item != nil:
		first = []view.Hint{m.hint("open", "start")}
	case t.card != nil || t.run != nil:
		last = []view.Hint{m.hint("open", "read")}
	}
	if m.tab == boardTab && t.card != nil && t.card.Flagged(task.FlagConflict) {
		first = append(first, m.hint("sync", "rebase"))
	}
	if m.tab == boardTab && t.card != nil && offersMerge(*t.card) {
		first = append(first, m.hint("merge", "merge"))
	}
	first = append(first, m.undoHints(t)...)
	first = append(first, m.roundHints(t)...)
	for _, a := range m.actions {
		if a.hint == "" || !a.on.Overlaps(m.tab.scope()) || a.refusal(m, t) != "" || a.when != nil && t.card != nil && !a.when(t.card) {
			continue
		}
		switch hint := m.hint(a.name, a.hint); {
		case a.name == "approve" && t.card.Flagged(task.FlagQuestion): // a question is answered in words
		case a.urgent:
			first = append(first, hint)
		case a.topic == outsideTopic:
			outside = append(outside, hint)
		case a.name == "park" && t.card.Parked != nil:
			first = append(first, m.hint(a.name, "resume"))
		default:
			rest = append(rest, hint)
		}
	}
	return slices.Concat(first, rest, last, outside)
}

// withKeys has each key once, and leaves out the actions that the user has unbound.
func withKeys(hints []view.Hint) (kept []view.Hint) {
	for _, hint := range hints {
		if hint.Key != "" && !slices.ContainsFunc(kept, func(h view.Hint) bool { return h.Key == hint.Key }) {
			kept = append(kept, hint)
		}
	}
	return kept
}

// nextHint leads the footer.
func (m *model) nextHint(t target) []view.Hint {
	next := t.next()
	if next.Kind == "" || m.pane.full && next.Action() == "open" {
		return nil
	}
	return []view.Hint{{Key: m.keyOf(next), Text: next.Brief()}}
}

// roundHints are the next key of a round: send once there is something to send, and until then fix.
func (m *model) roundHints(t target) (hints []view.Hint) {
	if m.tab != boardTab || t.card == nil || !t.card.Open() || t.card.Parked != nil {
		return nil
	}
	card := t.card
	switch {
	case card.Next.Kind == board.NextSend, card.IsReview() && card.HasOpenPR():
		hints = append(hints, m.hint("send", "send"))
	case len(card.Fixes) == 0, card.Next.Rank == board.WithAgent:
	case card.Fixes[0] != lifecycle.FixFresh:
		hints = append(hints, m.hint("fix", "fix"))
	case card.LastRun != nil && card.LastRun.Name == task.TaskAnalyst && card.LastRun.Status == task.RunDone:
		hints = append(hints, m.hint("fix", "build"))
	}
	if !m.amongThreads() && card.HasOpenPR() && (len(card.PR.OpenThreads) > 0 || slices.Contains(card.Fixes, lifecycle.FixFeedback)) {
		hints = append(hints, m.hint("reply", "threads"))
	}
	return hints
}

// undoHints lead the footer where the resolver has just rewritten the branch.
func (m *model) undoHints(t target) []view.Hint {
	if m.tab != boardTab || t.card == nil {
		return nil
	}
	if run := t.card.LastRun; run == nil || run.Name != task.Resolver || run.Status != task.RunDone || aSyncToUndo(m, t) != "" {
		return nil
	}
	return []view.Hint{m.hint("undo", "undo the rebase")}
}

func inYourHands(card *board.Card) bool {
	states := []task.State{task.InProgress, task.CIRed, task.RequestChanges, task.TestingFailed}
	return slices.Contains(states, card.State) && !card.OnlyWatched() && card.Next.Rank != board.WithAgent && card.Next.Kind != board.NextSend
}

func ownOrParked(card *board.Card) bool { return card.State == task.InProgress || card.Parked != nil }

func hasRun(card *board.Card) bool {
	return card.LastRun != nil && !withOthers(card) || card.Session != nil
}

func withOthers(card *board.Card) bool {
	return card.PR != nil && card.Parked == nil && card.Next.Rank == board.Idle
}

// offersMerge reports whether merging is the next thing to do.
func offersMerge(card board.Card) bool {
	return card.Merge != nil && card.Merge.Ready() && card.Merge.Automatic == "" && !card.OnlyWatched()
}
