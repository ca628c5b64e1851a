package lifecycle

import (
	"slices"

	"pablo/core/lists"
	"pablo/core/task"
)

// place puts the task where its pull request already is, and runs no entry effect but the QA baseline.
func (s *Step) place(by task.Actor, occasion string) {
	state, cause := s.placement()
	cause.By, cause.Why = by, occasion+": "+cause.Why
	s.moveWithoutEffects(s.endOfChain(state), cause)
	s.task.Unplaced, s.task.Inherited = false, s.existingEvidence()
}

// endOfChain is the state in which a chain of `then` ends. A task left earlier in the chain would run its effects at the next poll.
func (s TaskView) endOfChain(state task.State) task.State {
	for row, _ := s.Rules.Table.Row(state); row.Then != ""; row, _ = s.Rules.Table.Row(state) {
		state = row.Then
	}
	return state
}

// moveWithoutEffects moves the task with no entry effect but the QA baseline.
func (s *Step) moveWithoutEffects(state task.State, cause task.Cause) {
	s.move(state, cause)
	if s.checksFor(QAFailed) || s.row().does(task.QABaseline) {
		s.task.QA = task.QAWindow{Baseline: cause.At}
	}
	// No agent starts until something new happens.
	for _, action := range s.row().OnEnter {
		if action.Verb == task.LaunchAgent {
			s.NoteLaunch(task.Agent(action.Arg))
		}
	}
}

// existingEvidence is what the table's checks already find on a task that has just been placed, in this state and in
// those they lead to. Only a team's own checks find any. A QA failure is left out, since it flags the task instead.
func (s TaskView) existingEvidence() []task.Evidence {
	var evidence []task.Evidence
	for states := []task.State{s.task.State}; ; {
		known := len(states)
		for _, state := range states {
			for _, check := range s.Rules.Table.ChecksIn(state) {
				cause, holds := s.evaluate(check.When, &Pass{IssueKnown: true})
				if check.When.Fact == Conflicting { // though its head may have yet to settle
					cause, holds = s.conflicting()
				}
				if holds && check.When.Fact != QAFailed {
					evidence, states = lists.Union(evidence, cause.Evidence...), lists.Union(states, s.endOfChain(check.Goto))
				}
			}
		}
		if len(states) == known {
			return evidence
		}
	}
}

// predatesPlacement reports whether all of a cause's evidence was there when the task was placed.
func (s TaskView) predatesPlacement(cause task.Cause) bool {
	return covers(s.task.Inherited, cause.Evidence)
}

func (s TaskView) placement() (task.State, task.Cause) {
	if s.task.PR.Draft {
		return task.InProgress, task.Cause{Why: "it is a draft"}
	}
	if cause, holds := s.feedback(); holds {
		return s.targetFromReview(Feedback, task.RequestChanges), cause
	}
	if cause, holds := s.approved(); holds {
		return s.targetFromReview(Approved, task.NeedsTesting), cause
	}
	if cause, holds := s.ciRed(); holds {
		return s.targetFromReview(CIRed, task.CIRed), cause
	}
	return task.WaitingReview, task.Cause{Why: "it waits for a review"}
}

// targetFromReview is the state to which the table moves a task in waiting-review when a fact holds.
func (s TaskView) targetFromReview(fact Fact, builtIn task.State) task.State {
	checks := s.Rules.Table.ChecksIn(task.WaitingReview)
	if i := slices.IndexFunc(checks, func(c Check) bool { return c.When.Fact == fact }); i >= 0 {
		return checks[i].Goto
	}
	return builtIn
}
