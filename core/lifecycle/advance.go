package lifecycle

import (
	"fmt"
	"slices"
	"time"

	"pablo/core/task"
)

// Pass is what one poll does with one task. It spans several steps, since effects run between them.
type Pass struct {
	// IssueKnown is whether this poll could read the issue.
	IssueKnown bool
	// Asked is when the poll asked the forge. ci.settle is measured up to then, not up to when the reply is used.
	Asked   time.Time
	entered []task.State
}

// Entered reports whether the task came into a state during the pass.
func (p *Pass) Entered(state task.State) bool { return slices.Contains(p.entered, state) }

// Advance makes every transition that the stored facts call for, stopping at a state whose entry
// effects have to run first. Call it only when this poll has confirmed the pull request.
func (s *Step) Advance(pass *Pass) {
	t := &s.task
	if !t.Open() {
		s.endWatchAfterMerge(pass)
		return
	}
	s.asked = pass.Asked
	if t.IsReview() {
		s.advanceReview()
		return
	}
	if t.PR != nil {
		s.judgeCI()
		if t.PR.State == task.PullMerged {
			s.CloseIfMerged(task.ByPoller)
			s.endWatchAfterMerge(pass)
			return
		}
		if t.PR.State == task.PullClosed {
			return
		}
	}
	if t.State == task.Waiting {
		return
	}
	defer s.queueDueReruns() // last, since a move cancels what is queued
	if t.OnlyWatched() {
		s.followWatched()
		return
	}
	if t.Unplaced {
		s.place(task.ByPoller, fmt.Sprintf("%s was made ready for review by hand", t.PR.Ref))
		pass.entered = append(pass.entered, t.State)
	}
	s.reviseDeclined()
	for s.FollowThen(pass) || s.check(pass) {
		continue
	}
}

// FollowThen moves on from a state whose effects have all succeeded, if its row says so.
func (s *Step) FollowThen(pass *Pass) bool {
	next := s.row().Then
	if next == "" || len(s.task.Effects) > 0 || pass.Entered(next) {
		return false
	}
	// The evidence goes along, since the next state's effects are there for the same reason.
	cause := s.task.Cause
	cause.Why = s.thenWhy()
	s.Enter(next, cause)
	pass.entered = append(pass.entered, next)
	return true
}

func (s TaskView) thenWhy() string {
	if s.task.PR != nil && !s.task.PR.Draft && s.row().does(task.MarkReady) {
		return fmt.Sprintf("%s is ready for review", s.task.PR.Ref)
	}
	return fmt.Sprintf("%s is done (%s)", s.StateName(), s.task.Cause.Why)
}

func (s *Step) check(pass *Pass) bool {
	t := &s.task
	reruns := func(state task.State) bool {
		row, _ := s.Rules.Table.Row(state)
		return row.does(task.RerunFailed)
	}
	// A re-run outdates the checks that this poll has fetched.
	if pass.Entered(t.State) && len(t.Effects) > 0 || slices.ContainsFunc(pass.entered, reruns) {
		return false
	}
	for _, check := range s.Rules.Table.ChecksIn(t.State) {
		cause, holds := s.evaluate(check.When, pass)
		if !holds {
			continue
		}
		if check.Goto == t.State || pass.Entered(check.Goto) || s.staysHeld(check.Goto) {
			return false
		}
		cause.By = task.ByPoller
		to := check.Goto
		if s.predatesPlacement(cause) {
			to = s.endOfChain(to)
			if to == t.State || pass.Entered(to) {
				continue
			}
			s.moveWithoutEffects(to, cause)
		} else {
			s.Enter(to, cause)
		}
		pass.entered = append(pass.entered, to)
		return true
	}
	return false
}

// staysHeld keeps a held draft in the draft state. From any other state the task does move, and only its mark-ready
// waits, since only a command could bring it back to draft.
func (s TaskView) staysHeld(to task.State) bool {
	row, _ := s.Rules.Table.Row(to)
	return s.task.Held && s.task.State == task.Draft && row.does(task.MarkReady)
}

func (s TaskView) evaluate(condition Condition, pass *Pass) (task.Cause, bool) {
	switch condition.Fact {
	case CIRed:
		return s.ciRed()
	case CIGreen:
		return s.ciGreen()
	case Approved:
		return s.approved()
	case Feedback:
		return s.feedback()
	case QAFailed:
		return s.qaFailed(pass.IssueKnown)
	case Conflicting:
		// Right after a push the forge has yet to work it out, and the value is the old head's.
		cause, holds := s.conflicting()
		return cause, holds && s.headAge() >= s.Rules.CI.Settle
	case HasLabel:
		return s.hasLabel(condition.Arg, pass.IssueKnown)
	case HasStatus:
		cause, holds := s.hasStatus(condition.Arg)
		return cause, holds && pass.IssueKnown
	}
	return task.Cause{}, false
}

func (s TaskView) conflicting() (task.Cause, bool) {
	pr := s.task.PR
	if pr == nil || pr.Mergeability != task.Conflicting || s.showsOldHead() {
		return task.Cause{}, false
	}
	return task.Cause{
		Why:      fmt.Sprintf("%s conflicts with %s", pr.Head.Short(), pr.Base),
		Evidence: []task.Evidence{task.Evidence("conflict:" + pr.Head)},
	}, true
}
