package lifecycle

import (
	"slices"

	"pablo/core/task"
)

// place puts the task where its pull request already is, and runs no entry effect but the QA baseline.
func (s *Step) place(by task.Actor, occasion string) {
	state, cause := s.placement()
	cause.By, cause.Why = by, occasion+": "+cause.Why
	s.rest(s.endOfChain(state), cause)
	s.Task.Unplaced, s.Task.Inherited = false, s.standingEvidence()
}

// endOfChain is where `then` leads. Stopping short of it would have the next poll run the effects along the way.
func (s TaskView) endOfChain(state task.State) task.State {
	for row, _ := s.Rules.Table.Row(state); row.Then != ""; row, _ = s.Rules.Table.Row(state) {
		state = row.Then
	}
	return state
}

// rest moves the task with no entry effect but the QA baseline.
func (s *Step) rest(state task.State, cause task.Cause) {
	s.move(state, cause)
	if s.watches(QAFailed) || s.row().does(task.QABaseline) {
		s.Task.QA = task.QAWindow{Baseline: cause.At}
	}
	// No agent starts until something new happens.
	for _, action := range s.row().OnEnter {
		if action.Verb == task.LaunchAgent {
			s.NoteLaunch(task.Agent(action.Arg))
		}
	}
}

// standingEvidence is what would move the task on at once, or after that. Only a team's own checks give any:
// the built-in ones have just placed it, and a QA failure has a rule of its own.
func (s TaskView) standingEvidence() []task.Evidence {
	var evidence []task.Evidence
	for states := []task.State{s.Task.State}; ; {
		known := len(states)
		for _, state := range states {
			for _, check := range s.Rules.Table.ChecksIn(state) {
				cause, holds := s.holds(check.When, &Pass{IssueKnown: true})
				if check.When.Fact == Conflicting { // though its head may have yet to settle
					cause, holds = s.conflicting()
				}
				if holds && check.When.Fact != QAFailed {
					evidence, states = union(evidence, cause.Evidence), union(states, []task.State{s.endOfChain(check.Goto)})
				}
			}
		}
		if len(states) == known {
			return evidence
		}
	}
}

// inherited reports whether a cause is nothing new since the task was placed.
func (s TaskView) inherited(cause task.Cause) bool { return covers(s.Task.Inherited, cause.Evidence) }

func (s TaskView) placement() (task.State, task.Cause) {
	if s.Task.PR.Draft {
		return task.InProgress, task.Cause{Why: "it is a draft"}
	}
	if cause, holds := s.feedback(); holds {
		return s.afterReview(Feedback, task.RequestChanges), cause
	}
	if cause, holds := s.approved(); holds {
		return s.afterReview(Approved, task.NeedsTesting), cause
	}
	if cause, holds := s.ciRed(); holds {
		return s.afterReview(CIRed, task.CIRed), cause
	}
	return task.WaitingReview, task.Cause{Why: "it waits for a review"}
}

// afterReview is where the team's table sends a fact from waiting-review.
func (s TaskView) afterReview(fact Fact, builtIn task.State) task.State {
	checks := s.Rules.Table.ChecksIn(task.WaitingReview)
	if i := slices.IndexFunc(checks, func(c Check) bool { return c.When.Fact == fact }); i >= 0 {
		return checks[i].Goto
	}
	return builtIn
}
