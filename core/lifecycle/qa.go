package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/task"
)

// WatchAfterMerge is how long a merged task is watched for a QA failure.
const WatchAfterMerge = 14 * 24 * time.Hour

// place is the issue or the pull request, as somewhere that signals are given.
type place struct {
	name string
	// id is set where the name may change, as a key does when its issue moves.
	id string
	task.Activity
}

// qaSignal is a signal with where it was given.
type qaSignal struct {
	where place
	task.Signal
}

func (s TaskView) places(withIssue bool) []place {
	var places []place
	if issue := s.Task.Issue; issue != nil && withIssue {
		places = append(places, place{string(issue.Ref.Key), issue.Ref.ID, issue.Activity})
	}
	if pr := s.Task.PR; pr != nil {
		places = append(places, place{"pull request " + pr.Ref.String(), "", pr.Activity})
	}
	return places
}

// last finds the newest signal of a kind with the given text.
func (p place) last(kind task.SignalKind, text string) (qaSignal, bool) {
	for _, signal := range slices.Backward(p.Signals) {
		if signal.Kind == kind && strings.EqualFold(signal.Text, text) {
			return qaSignal{p, signal}, true
		}
	}
	return qaSignal{p, task.Signal{Kind: kind, Text: text}}, false
}

func (g qaSignal) evidence() task.Evidence {
	what := strings.ToLower(g.Text)
	if g.Kind == task.Commented {
		what = string(g.Author.Login) // editing a comment does not make it a new one
	}
	return task.Evidence(fmt.Sprintf("%s:%s:%s:%d", g.Kind, cmp.Or(g.where.id, g.where.name), what, g.At.Unix()))
}

func (g qaSignal) String() string {
	switch g.Kind {
	case task.LabelAdded:
		return fmt.Sprintf("label `%s` was added to %s", g.Text, g.where.name)
	case task.StatusEntered:
		return fmt.Sprintf("%s entered the status `%s`", g.where.name, g.Text)
	default:
		return fmt.Sprintf("%s wrote “%s” on %s", g.Author, g.Text, g.where.name)
	}
}

func describeQASignals(sightings []qaSignal) string {
	return Enumerate(each(sightings, qaSignal.String))
}

// qaFailures lists the signals of failure that came after a time.
func (s TaskView) qaFailures(after time.Time, withIssue bool) []qaSignal {
	rules := s.Rules.QA
	var failures []qaSignal
	for _, p := range s.places(withIssue) {
		if added, dated := p.last(task.LabelAdded, rules.FailedLabel); dated && containsFold(p.Labels, rules.FailedLabel) {
			failures = append(failures, added)
		}
		for _, signal := range p.Signals {
			if signal.Kind == task.Commented && mentions(signal.Text, rules.FailedComment) ||
				signal.Kind == task.StatusEntered && containsFold(rules.FailedStatus, signal.Text) {
				failures = append(failures, qaSignal{p, signal})
			}
		}
	}
	return filter(failures, func(g qaSignal) bool { return g.At.After(after) })
}

func (s TaskView) qaFailed(withIssue bool) (task.Cause, bool) {
	window := s.Task.QA
	if s.pending(task.QABaseline) {
		return task.Cause{}, false
	}
	after := latest(window.Baseline, window.Adopted)
	if after.IsZero() { // a table that checks for a failure without ever taking a baseline
		after = s.Task.Since
	}
	fresh := filter(s.qaFailures(after, withIssue), func(g qaSignal) bool { return !s.spent(g.evidence()) })
	return task.Cause{Why: "QA failed: " + describeQASignals(fresh), Evidence: each(fresh, qaSignal.evidence)}, len(fresh) > 0
}

// spendFailedRound settles all that testers said in a round that has failed already. An approval that
// counts anew brings its baseline back, and their later signals would fail the next round too.
func (s *Step) spendFailedRound() {
	signals := each(s.qaFailures(s.Task.QA.Baseline, true), qaSignal.evidence)
	if slices.ContainsFunc(signals, s.spent) {
		s.Task.Spent = union(s.Task.Spent, signals)
	}
}

// qaFailedBeforeAdoption lists failures that were no news to pablo, and that no pass has followed.
func (s TaskView) qaFailedBeforeAdoption() []qaSignal {
	after := s.Task.QA.Baseline
	if pass, passed := s.qaPassed(); passed {
		after = latest(after, pass.At)
	}
	return filter(s.qaFailures(after, true), func(g qaSignal) bool { return !g.At.After(s.Task.QA.Adopted) })
}

// qaPassed finds a sign of a pass that is not left over from an earlier round.
func (s TaskView) qaPassed() (qaSignal, bool) {
	rules := s.Rules.QA
	for _, p := range s.places(true) {
		if added, dated := p.last(task.LabelAdded, rules.PassedLabel); containsFold(p.Labels, rules.PassedLabel) && (!dated || added.At.After(s.roundStart())) {
			return added, true
		}
	}
	if issue := s.Task.Issue; issue != nil && containsFold(rules.PassedStatus, issue.Status) {
		entered, dated := s.places(true)[0].last(task.StatusEntered, issue.Status)
		return entered, !dated || entered.At.After(s.roundStart())
	}
	return qaSignal{}, false
}

// InQAQueue reports whether the user's own pull request waits for a tester: it has not passed, failed,
// drawn new feedback or lost its approval.
func (s TaskView) InQAQueue() bool {
	if s.Task.State != task.NeedsTesting || !s.Task.HasOpenPR() || s.Task.PR.Draft || s.Task.OnlyWatched() {
		return false
	}
	_, passed := s.qaPassed()
	reviews := s.Reviews()
	lostApproval := s.movedByReviews() && len(reviews.Approvals) < reviews.Needed
	return !passed && !lostApproval && len(s.lateFeedback()) == 0 && len(s.qaFailedBeforeAdoption()) == 0
}

// lateFeedback is what reviewers have asked for since the approval. A person's that only comments is done with once it is answered.
func (s TaskView) lateFeedback() []task.Review {
	if s.Task.State != task.NeedsTesting {
		return nil
	}
	return filter(s.unspent(s.Reviews().Feedback), func(review task.Review) bool {
		waits := review.State == task.ReviewChangesRequested || review.Author.Bot ||
			slices.ContainsFunc(s.Unanswered(), func(remark task.Remark) bool { return remark.Author == review.Author })
		return waits && review.At.After(s.Task.QA.Baseline)
	})
}

// LastActivity is the newest time that the forge or the tracker has shown. Taken from fresh facts,
// it is "now" on their clocks.
func (s TaskView) LastActivity() time.Time {
	var at time.Time
	if s.Task.PR != nil {
		at = s.Task.PR.Updated
	}
	if s.Task.Issue != nil {
		at = latest(at, s.Task.Issue.Updated)
	}
	for _, p := range s.places(true) {
		at = latest(at, each(p.Signals, func(signal task.Signal) time.Time { return signal.At })...)
	}
	return at
}

// GuessBaseline begins a round of QA without asking the forge or the tracker. What pablo has seen is no news,
// whatever the clocks say. What it has not, and is dated before the local time, could be either, and flags the task.
func (s *Step) GuessBaseline() {
	seen := s.LastActivity()
	s.Task.QA = task.QAWindow{Baseline: cmp.Or(seen, s.Task.Since), Adopted: latest(seen, s.Task.Since), Guessed: true}
}

// sighted makes a cause of a label or status that holds now, unless it has moved the task before.
func (s TaskView) sighted(g qaSignal, dated bool) (task.Cause, bool) {
	undated := g
	undated.At = time.Time{}
	// The undated form is spent too, for when the event has scrolled out of view.
	evidence := union([]task.Evidence{g.evidence()}, []task.Evidence{undated.evidence()})
	cause := task.Cause{Why: g.String(), Evidence: evidence}
	if dated {
		cause.At = g.At
	}
	return cause, !s.spent(g.evidence())
}

func (s TaskView) hasLabel(name string, withIssue bool) (task.Cause, bool) {
	for _, p := range s.places(withIssue) {
		if cause, fresh := s.sighted(p.last(task.LabelAdded, name)); fresh && containsFold(p.Labels, name) {
			return cause, true
		}
	}
	return task.Cause{}, false
}

func (s TaskView) hasStatus(name string) (task.Cause, bool) {
	if s.Task.Issue == nil || !strings.EqualFold(s.Task.Issue.Status, name) {
		return task.Cause{}, false
	}
	return s.sighted(s.places(true)[0].last(task.StatusEntered, name))
}
