package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pablo/core/task"
)

// This file restates docs/lifecycle.md. It must not call core/lifecycle, or a mistake there would pass.

// proof names one check on one commit, one review or one QA signal.
type proof string

type proofs map[proof]bool

func (s proofs) add(all []proof) {
	for _, p := range all {
		s[p] = true
	}
}

func (s proofs) lacking(all []proof) []proof { return where(all, func(p proof) bool { return !s[p] }) }

// judge lists the failing checks, and says whether all that count have passed.
func judge(pr *version) (failing []proof, passed bool) {
	newest := map[string]task.CheckState{}
	for _, check := range pr.Checks {
		if !strings.Contains(strings.ToLower(check.Name), ignoredCheck) {
			newest[check.Name] = check.State
		}
	}
	passed = pr.Mergeability != task.Conflicting
	for _, name := range slices.Sorted(maps.Keys(newest)) {
		passed = passed && slices.Contains([]task.CheckState{"SUCCESS", "NEUTRAL", "SKIPPED"}, newest[name])
		if slices.Contains([]task.CheckState{"FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE", "ACTION_REQUIRED"}, newest[name]) {
			failing = append(failing, proof(fmt.Sprint(name, " on ", pr.Head)))
		}
	}
	return failing, passed
}

func (t *tracked) red(pr *version) []proof {
	if pr == nil || slices.Contains(t.superseded, pr.Head) {
		return nil
	}
	failing, _ := judge(pr)
	return failing
}

// green takes the head's age at its most generous, since the clock may have jumped while the process ran.
func (m *model) green(t *tracked, pr *version, now time.Time) bool {
	if pr == nil || slices.Contains(t.superseded, pr.Head) {
		return false
	}
	_, passed := judge(pr)
	return passed && now.Sub(m.firstSeen[pr.Head])+t.credit[pr.Head] >= settleTime
}

// round is which reviews count.
type round struct {
	// after is the last review from before the user's `draft` or `ready`.
	after time.Time
	kept  []proof
}

// words are each reviewer's last.
type words struct {
	approvals, feedback []proof
	// first and last span every approval of the round.
	first, last time.Time
}

// lastWords gives, for a draft, the round that it ended.
func (r round) lastWords(pr *version, approvedUntil map[task.ReviewID]time.Time) (said words) {
	last, verdict := map[task.Login]task.Review{}, map[task.Login]task.Review{}
	for _, review := range pr.Reviews {
		before := verdict[review.Author.Login]
		if review.State != "COMMENTED" && review.State != "PENDING" {
			verdict[review.Author.Login] = review
		}
		if review.State == "DISMISSED" {
			delete(last, review.Author.Login)
		}
		within := review.At.After(later(pr.ReadyAt, r.after)) && (!pr.Draft || review.At.Before(pr.DraftAt))
		if review.Author.Login == user || review.Author.Bot || review.Reply || review.State == "PENDING" || review.State == "DISMISSED" ||
			!within && !slices.Contains(r.kept, proof(review.ID)) {
			continue
		}
		if review.State == "COMMENTED" && (before.State == "APPROVED" || !review.At.After(approvedUntil[before.ID])) {
			continue
		}
		last[review.Author.Login] = review
		if review.State == "APPROVED" {
			said.first, said.last = earlier(said.first, review.At), review.At
		}
	}
	for _, login := range slices.Sorted(maps.Keys(last)) {
		if review := last[login]; review.State == "APPROVED" {
			said.approvals = append(said.approvals, proof(review.ID))
		} else {
			said.feedback = append(said.feedback, proof(review.ID))
		}
	}
	return said
}

// dateDismissals takes a dismissed review for an approval that stood until now, unless the task knew it as something else.
func (t *tracked) dateDismissals(was, is *version) {
	dated := map[task.ReviewID]time.Time{}
	for i, review := range is.Reviews {
		switch {
		case review.State != "DISMISSED":
		case was != nil && was.of == is.of && i < len(was.Reviews) && was.Reviews[i].State != "APPROVED":
			dated[review.ID] = t.approvedUntil[review.ID]
		default:
			dated[review.ID] = t.stored.PR.Updated
		}
	}
	t.approvedUntil = dated
}

func (t *tracked) feedback(pr *version) []proof {
	if pr == nil || pr.Draft {
		return nil
	}
	return t.spent.lacking(t.round.lastWords(pr, t.approvedUntil).feedback)
}

// approved has two answers, since kept approvals lapse when a person changes the draft status, and
// pablo cannot always tell that from a change of its own whose reply was lost.
func (m *model) approved(t *tracked, pr *version) (may, must bool) {
	if pr == nil || pr.Draft {
		return false, false
	}
	holds := func(r round) bool {
		said := r.lastWords(pr, t.approvedUntil)
		return len(said.feedback) == 0 && len(said.approvals) >= m.world.team.approvals && len(t.spent.lacking(said.approvals)) > 0
	}
	with, without := holds(t.round), holds(round{after: t.round.after})
	return with || without, without || with && pr.of.unowned == 0
}

// qaFailures lists the signals after a time that have not moved the task yet. Each goes by its second.
func (t *tracked) qaFailures(pr *version, issue *task.Issue, after time.Time) []proof {
	var signals []task.Signal
	if pr != nil && slices.Contains(pr.Labels, failedLabel) {
		signals = append(signals, pr.Signals[len(pr.Signals)-1])
	}
	if issue != nil {
		signals = append(signals, where(issue.Signals, func(s task.Signal) bool { return s.Text == failedStatus || strings.Contains(s.Text, failedComment) })...)
	}
	var found []proof
	for _, signal := range signals {
		if signal.At.After(after) {
			found = append(found, proof(fmt.Sprint(":", signal.At.Unix())))
		}
	}
	return t.spent.lacking(found)
}

// placements lists where adopting may put a task.
func (m *model) placements(t *tracked, pr *version) []task.State {
	unapproved := task.WaitingReview
	if len(t.red(pr)) > 0 {
		unapproved = task.CIRed
	}
	switch may, must := m.approved(t, pr); {
	case pr.Draft:
		return []task.State{task.InProgress}
	case len(t.feedback(pr)) > 0:
		return []task.State{task.RequestChanges}
	case must:
		return []task.State{task.NeedsTesting}
	case may:
		return []task.State{task.NeedsTesting, unapproved}
	}
	return []task.State{unapproved}
}

// verdicts are what holds for a task at one time.
type verdicts struct{ red, green, feedback, approved, qaFailed bool }

// next is where the poller takes a task, or nowhere.
func (v verdicts) next(from task.State) task.State {
	inReview := from == task.ReadyToReview || from == task.WaitingReview
	switch {
	case v.red && (from == task.Draft || inReview):
		return task.CIRed
	case v.green && (from == task.Draft || from == task.CIRed):
		return task.ReadyToReview
	case v.feedback && inReview:
		return task.RequestChanges
	case v.approved && inReview:
		return task.NeedsTesting
	case v.qaFailed && from == task.NeedsTesting:
		return task.TestingFailed
	}
	return ""
}

var agentOf = map[task.State]task.Agent{task.CIRed: task.CIAnalyst, task.RequestChanges: task.PRFeedback, task.TestingFailed: task.TaskFeedback}

func turnsIntoDraft(state task.State) bool {
	return state == task.Draft || state == task.RequestChanges || state == task.TestingFailed
}

// earlier ignores a time that is not set.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
