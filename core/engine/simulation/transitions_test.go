package simulation

import (
	"slices"
	"strings"
	"time"

	"pablo/core/task"
)

// moved judges one transition.
func (m *model) moved(p *process, t *tracked, move task.Transition) {
	w, pr := m.world, m.world.versionOf(t.stored.PR)
	w.logf("%s MOVES task %d: %s → %s, by %s: %s", p, t.stored.ID, move.From, move.To, move.By, move.Why)
	w.require(move.From == t.stay.state && move.From != task.Closed, saysWhy, "the history goes on from %s, but the task was in %s", move.From, t.stay.state)
	w.require(strings.TrimSpace(move.Why) != "" && !move.At.IsZero(), saysWhy, "a move to %s has no reason or no time", move.To)
	t.history = append(t.history, move)

	next := &stay{state: move.To, by: move.By, from: w.moment}
	switch commanded := !p.obeyed && (p.to == move.To || p.role == resuming || p.role == adopting); {
	case p.role == merging:
		m.closedByMerge(p, t, next, pr)
	case commanded:
		p.obeyed = true
		w.require(move.By == task.ByUser, saysWhy, "%s moved the task as the %s", p, move.By)
		next = m.commanded(p, t, next, pr)
	case move.From == task.ReadyToReview && move.To == task.WaitingReview && !placedByHand(move):
		m.checkMarkedReady(t)
	default:
		w.require(p.role == polling && move.By == task.ByPoller, saysWhy, "%s made a move that nobody asked for", p)
		w.require(pr == nil || p.pulls[pr.of] != nil && pr.shown >= p.began, needsAnswer, "%s moved the task on facts that the forge has not confirmed", p)
		m.polled(p, t, next, move, pr)
	}
	t.stay = next
}

func placedByHand(move task.Transition) bool {
	return strings.Contains(move.Why, "for review by hand")
}

func (s *stay) oweEntryEffects() {
	s.owesAgent, s.owesDraft, s.owesReady = agentOf[s.state], turnsIntoDraft(s.state), s.state == task.ReadyToReview
}

func (m *model) commanded(p *process, t *tracked, next *stay, pr *version) *stay {
	w := m.world
	next.oweEntryEffects()
	switch {
	case p.role == starting:
		next.owesAgent = task.TaskAnalyst
	case p.role == adopting:
		if checks := pr.Checks; len(checks) > 0 {
			t.credit = map[task.SHA]time.Duration{pr.Head: later(pr.Updated, checks[len(checks)-1].Started).Sub(checks[0].Started)}
		}
		m.placed(t, next, pr)
		t.qaFrom, t.qaBy = later(t.qaFrom, pr.Updated), w.now
	case p.role == resuming:
		w.require(t.parked != nil && t.parked.state == next.state, saysWhy, "resuming led to %s, where the task was not parked from", next.state)
		if t.parked != nil {
			return t.parked
		}
	case next.state == task.Waiting:
		t.parked = t.stay
	case p.role == drafting:
		pushes := m.pushes[pr.Branch]
		t.superseded = where(pushes[:max(0, slices.Index(pushes, p.head))], func(sha task.SHA) bool { return sha != p.head })
		t.held, t.round = p.hold || p.mandate.after != "" && t.stored.Held, round{after: lastReview(pr)}
	case p.role == readying:
		t.held, t.round = false, round{after: lastReview(pr), kept: t.round.lastWords(pr, t.approvedUntil).approvals}
		t.answered = w.now
		for _, approval := range t.round.kept {
			delete(t.spent, approval)
		}
	case next.state == task.Draft:
		t.held, t.round.kept = false, nil
	case next.state == task.ReadyToReview:
		t.held = false
	case next.state == task.NeedsTesting:
		// The baseline is on the forge's clock if that can be asked in time, and else on the laptop's.
		next.owesBaseline, t.qaFrom, t.qaBy = true, earlier(w.now.Add(-longestLag), w.localTime()), w.localTime()
	}
	return next
}

func lastReview(pr *version) (at time.Time) {
	for _, review := range pr.Reviews {
		at = review.At
	}
	return at
}

func (m *model) polled(p *process, t *tracked, next *stay, move task.Transition, pr *version) {
	w := m.world
	if move.To == task.Closed {
		w.require(pr != nil && pr.State == task.PullMerged, saysWhy, "the task was closed without a merge")
		next.owesStatus = t.stored.Issue != nil
		return
	}
	w.require(move.From != task.Waiting && (pr == nil || pr.State == task.PullOpen), peopleOutrank, "the task moved while parked, or with its pull request closed")
	if placedByHand(move) {
		w.require(pr.of.openedReady || len(t.newest) > 1 || m.byHand(t), saysWhy, "%s is said to be ready by hand, though nobody but pablo has touched it", pr.Ref)
		m.placed(t, next, pr)
		return
	}

	issue := t.stored.Issue
	if issue != nil && !p.issues[issue.Ref.Key] {
		issue = nil
	}
	failures := t.qaFailures(pr, issue, t.qaFrom)
	approved, _ := m.approved(t, pr)
	found := verdicts{
		red: len(t.red(pr)) > 0, green: m.green(t, pr, p.latestTime()),
		feedback: len(t.feedback(pr)) > 0, approved: approved, qaFailed: len(failures) > 0,
	}
	broken := saysWhy
	if move.To == task.ReadyToReview {
		broken = readyOnGreen
	}
	w.require(found.next(move.From) == move.To, broken, "%s → %s, where the facts are %+v", move.From, move.To, found)
	if w.broken != nil {
		return
	}
	w.require(move.From != task.Draft || move.To != task.ReadyToReview || !t.held, peopleOutrank, "a held draft moved on")
	if move.To == task.CIRed || move.To == task.ReadyToReview {
		w.require(strings.Contains(move.Why, pr.Head.Short()), saysWhy, "%q does not name the commit", move.Why)
	}
	next.oweEntryEffects()
	if move.To == task.TestingFailed {
		// Signals that the model cannot place before or after the baseline count only if pablo names them.
		next.evidence = where(failures, func(failure proof) bool { return cites(t.stored.Cause, failure) })
		w.require(len(next.evidence) == len(t.stored.Cause.Evidence), saysWhy, "of %q, only %q are news", t.stored.Cause.Evidence, next.evidence)
		t.spent.add(next.evidence)
		return
	}
	t.spend(next, pr)
}

func cites(cause task.Cause, failure proof) bool {
	return slices.ContainsFunc(cause.Evidence, func(e task.Evidence) bool { return strings.HasSuffix(string(e), string(failure)) })
}

// placed is a move as by adopt, which runs no effect.
func (m *model) placed(t *tracked, next *stay, pr *version) {
	places := m.placements(t, pr)
	m.world.require(slices.Contains(places, next.state), saysWhy, "the task was placed in %s, not %s", next.state, places)
	t.spend(next, pr)
	t.launched.add(next.evidence)
	next.owesAgent, next.owesDraft = "", false
}

// spend notes the checks or reviews that have led to a stay.
func (t *tracked) spend(next *stay, pr *version) {
	switch said := t.round.lastWords(pr, t.approvedUntil); next.state {
	case task.CIRed:
		next.evidence = t.red(pr)
	case task.RequestChanges:
		next.evidence = t.feedback(pr)
		t.spent.add(next.evidence)
	case task.NeedsTesting:
		t.spent.add(said.approvals)
		t.qaFrom, t.qaBy = said.first, said.last
	default:
	}
}
