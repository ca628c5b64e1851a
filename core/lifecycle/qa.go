package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
)

// WatchAfterMerge is how long a merged task is watched for a QA failure.
const WatchAfterMerge = 14 * 24 * time.Hour

// signalSource is the issue or the pull request, either of which can carry QA's labels and comments.
type signalSource struct {
	name string
	// id is set where the name may change, as a key does when its issue moves.
	id string
	task.Activity
}

// qaSignal is a signal with where it was given.
type qaSignal struct {
	source signalSource
	task.Signal
}

func (s TaskView) signalSources(withIssue bool) []signalSource {
	var sources []signalSource
	if issue := s.task.Issue; issue != nil && withIssue {
		sources = append(sources, signalSource{string(issue.Ref.Key), issue.Ref.ID, issue.Activity})
	}
	if pr := s.task.PR; pr != nil {
		sources = append(sources, signalSource{pr.Ref.Words().Pull + " " + pr.Ref.String(), "", pr.Activity})
	}
	return sources
}

// last finds the newest signal of a kind with the given text.
func (source signalSource) last(kind task.SignalKind, text string) (qaSignal, bool) {
	for _, signal := range slices.Backward(source.Signals) {
		if signal.Kind == kind && strings.EqualFold(signal.Text, text) {
			return qaSignal{source, signal}, true
		}
	}
	return qaSignal{source, task.Signal{Kind: kind, Text: text}}, false
}

func (signal qaSignal) evidence() task.Evidence {
	what := strings.ToLower(signal.Text)
	if signal.Kind == task.Commented {
		what = string(signal.Author.Login) // editing a comment does not make it a new one
	}
	return task.Evidence(fmt.Sprintf("%s:%s:%s:%d", signal.Kind, cmp.Or(signal.source.id, signal.source.name), what, signal.At.Unix()))
}

func (signal qaSignal) String() string {
	switch signal.Kind {
	case task.LabelAdded:
		return fmt.Sprintf("label `%s` was added to %s", signal.Text, signal.source.name)
	case task.StatusEntered:
		return fmt.Sprintf("%s entered the status `%s`", signal.source.name, signal.Text)
	default:
		return fmt.Sprintf("%s wrote “%s” on %s", signal.Author, signal.Text, signal.source.name)
	}
}

func describeQASignals(signals []qaSignal) string {
	return english.Some(lists.Map(signals, qaSignal.String))
}

// qaFailures lists the signals of failure that came after a time.
func (s TaskView) qaFailures(after time.Time, withIssue bool) []qaSignal {
	rules := s.Rules.QA
	var failures []qaSignal
	for _, source := range s.signalSources(withIssue) {
		if added, dated := source.last(task.LabelAdded, rules.FailedLabel); dated && lists.ContainsFold(source.Labels, rules.FailedLabel) {
			failures = append(failures, added)
		}
		for _, signal := range source.Signals {
			if signal.Kind == task.Commented && containsText(signal.Text, rules.FailedComment) ||
				signal.Kind == task.StatusEntered && lists.ContainsFold(rules.FailedStatus, signal.Text) {
				failures = append(failures, qaSignal{source, signal})
			}
		}
	}
	return lists.Filter(failures, func(signal qaSignal) bool { return signal.At.After(after) })
}

func (s TaskView) qaFailed(withIssue bool) (task.Cause, bool) {
	window := s.task.QA
	if s.pending(task.QABaseline) {
		return task.Cause{}, false
	}
	after := latest(window.Baseline, window.Adopted)
	if after.IsZero() { // a table that checks for a failure without ever taking a baseline
		after = s.task.Since
	}
	fresh := lists.Filter(s.qaFailures(after, withIssue), func(signal qaSignal) bool { return !s.spent(signal.evidence()) })
	return task.Cause{Why: "QA failed: " + describeQASignals(fresh), Evidence: lists.Map(fresh, qaSignal.evidence)}, len(fresh) > 0
}

// spendFailedRound marks every signal of a failed QA round as used. A kept approval restores the old baseline,
// so the round's other signals would otherwise fail the next round too.
func (s *Step) spendFailedRound() {
	signals := lists.Map(s.qaFailures(s.task.QA.Baseline, true), qaSignal.evidence)
	if slices.ContainsFunc(signals, s.spent) {
		s.task.Spent = lists.Union(s.task.Spent, signals...)
	}
}

// qaFailedBeforeAdoption lists failures from before the task was adopted, unless QA has passed it since.
func (s TaskView) qaFailedBeforeAdoption() []qaSignal {
	after := s.task.QA.Baseline
	if pass, passed := s.qaPassed(); passed {
		after = latest(after, pass.At)
	}
	return lists.Filter(s.qaFailures(after, true), func(signal qaSignal) bool { return !signal.At.After(s.task.QA.Adopted) })
}

// passes reports whether a signal is one by which a tester passes a task.
func (s TaskView) passes(signal task.Signal) bool {
	return signal.Kind == task.LabelAdded && strings.EqualFold(signal.Text, s.Rules.QA.PassedLabel) ||
		signal.Kind == task.StatusEntered && lists.ContainsFold(s.Rules.QA.PassedStatus, signal.Text)
}

// qaPassed finds a sign of a pass that is not left over from an earlier round.
func (s TaskView) qaPassed() (qaSignal, bool) {
	rules := s.Rules.QA
	for _, source := range s.signalSources(true) {
		if added, dated := source.last(task.LabelAdded, rules.PassedLabel); lists.ContainsFold(source.Labels, rules.PassedLabel) && (!dated || added.At.After(s.roundStart())) {
			return added, true
		}
	}
	if issue := s.task.Issue; issue != nil && lists.ContainsFold(rules.PassedStatus, issue.Status) {
		entered, dated := s.signalSources(true)[0].last(task.StatusEntered, issue.Status)
		return entered, !dated || entered.At.After(s.roundStart())
	}
	return qaSignal{}, false
}

// InQAQueue reports whether the user's own pull request waits for a tester: it has not passed, failed,
// drawn new feedback or lost its approval.
func (s TaskView) InQAQueue() bool {
	if s.task.State != task.NeedsTesting || !s.task.HasOpenPR() || s.task.PR.Draft || s.task.OnlyWatched() {
		return false
	}
	_, passed := s.qaPassed()
	reviews := s.Reviews()
	lostApproval := s.movedByReviews() && len(reviews.Approvals) < reviews.Needed
	return !passed && !lostApproval && len(s.lateFeedback()) == 0 && len(s.qaFailedBeforeAdoption()) == 0
}

// lateFeedback is what reviewers have asked for since the approval. A person's comment review counts only until it is answered.
func (s TaskView) lateFeedback() []task.Review {
	if s.task.State != task.NeedsTesting {
		return nil
	}
	return lists.Filter(s.unspent(s.Reviews().Feedback), func(review task.Review) bool {
		waits := review.State == task.ReviewChangesRequested || review.Author.Bot ||
			slices.ContainsFunc(s.Unanswered(), func(remark task.Remark) bool { return remark.Author == review.Author })
		return waits && review.At.After(s.task.QA.Baseline)
	})
}

// LastActivity is the newest time that the forge or the tracker has shown. Taken from fresh facts,
// it is "now" on their clocks.
func (s TaskView) LastActivity() time.Time {
	var at time.Time
	if s.task.PR != nil {
		at = s.task.PR.Updated
	}
	if s.task.Issue != nil {
		at = latest(at, s.task.Issue.Updated)
	}
	for _, source := range s.signalSources(true) {
		at = latest(at, lists.Map(source.Signals, func(signal task.Signal) time.Time { return signal.At })...)
	}
	return at
}

// GuessBaseline begins a round of QA without asking the forge or the tracker. A failure that pablo has already seen is old.
// An unseen one dated before the local time may be old or new, so it flags the task instead of moving it.
func (s *Step) GuessBaseline() {
	seen := s.LastActivity()
	s.task.QA = task.QAWindow{Baseline: cmp.Or(seen, s.task.Since), Adopted: latest(seen, s.task.Since), Guessed: true}
}

// signalCause makes a cause of a label or status that holds now, unless it has moved the task before.
func (s TaskView) signalCause(signal qaSignal, dated bool) (task.Cause, bool) {
	undated := signal
	undated.At = time.Time{}
	// The undated form is spent too, for when the event has scrolled out of view.
	evidence := lists.Union([]task.Evidence{signal.evidence()}, undated.evidence())
	cause := task.Cause{Why: signal.String(), Evidence: evidence}
	if dated {
		cause.At = signal.At
	}
	return cause, !s.spent(signal.evidence())
}

func (s TaskView) hasLabel(name string, withIssue bool) (task.Cause, bool) {
	for _, source := range s.signalSources(withIssue) {
		if cause, fresh := s.signalCause(source.last(task.LabelAdded, name)); fresh && lists.ContainsFold(source.Labels, name) {
			return cause, true
		}
	}
	return task.Cause{}, false
}

func (s TaskView) hasStatus(name string) (task.Cause, bool) {
	if s.task.Issue == nil || !strings.EqualFold(s.task.Issue.Status, name) {
		return task.Cause{}, false
	}
	return s.signalCause(s.signalSources(true)[0].last(task.StatusEntered, name))
}

// containsText reports whether s contains a part, in any letter case. Nothing contains the empty part.
func containsText(s, part string) bool {
	return part != "" && strings.Contains(strings.ToLower(s), strings.ToLower(part))
}

// noteTested keeps the commit that QA is given, and the one that the task leaves QA with. The task has yet to move.
func (s *Step) noteTested(to task.State) {
	if s.task.PR == nil || to == task.Waiting || s.task.State == task.Waiting && s.task.Tested.From != "" && s.task.Tested.To == "" {
		return // parking ends no round of QA, and resuming begins none
	}
	switch next, _ := s.Rules.Table.Row(to); {
	case next.does(task.QABaseline):
		s.task.Tested = task.Tested{From: s.task.PR.Head}
	case s.row().does(task.QABaseline):
		s.task.Tested.To = s.task.PR.Head
	}
}

// SetBaseline replaces the guess of when QA's round began.
func (s *Step) SetBaseline(at time.Time) { s.task.QA = task.QAWindow{Baseline: at} }
