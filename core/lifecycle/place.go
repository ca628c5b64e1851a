package lifecycle

import (
	"slices"

	"pablo/core/task"
)

// place puts the task where its pull request already is, and runs no entry effect but the QA baseline.
func (s *Step) place(by task.Actor, occasion string) {
	state, cause := s.placement()
	cause.By, cause.Why = by, occasion+": "+cause.Why
	// Stopping short of the end of a chain would have the next poll run the effects along it.
	for row, _ := s.Rules.Table.Row(state); row.Then != ""; row, _ = s.Rules.Table.Row(state) {
		state = row.Then
	}
	s.move(state, cause)
	s.Task.Unplaced = false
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

func (s Subject) placement() (task.State, task.Cause) {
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
func (s Subject) afterReview(fact Fact, builtIn task.State) task.State {
	checks := s.Rules.Table.ChecksIn(task.WaitingReview)
	if i := slices.IndexFunc(checks, func(c Check) bool { return c.When.Fact == fact }); i >= 0 {
		return checks[i].Goto
	}
	return builtIn
}
