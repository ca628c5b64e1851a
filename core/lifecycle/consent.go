package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"pablo/core/lists"
	"pablo/core/task"
)

// permitted reports whether the effect may run. If not, it asks, declines, or drops what would change nothing.
func (s *Step) permitted(effect task.Effect) bool {
	switch level := s.restriction(effect); {
	case level == Do:
		return true
	case s.changesNothing(effect):
		// Drop it: if it ran it would fetch again, and might then change something without consent.
		s.withdraw(effect)
		s.remove(effect)
	case level == Never:
		s.decline(effect, task.ConsentNever)
		s.Notef("did not %s, since [autonomy] says never", s.Describe(effect))
	case effect.Consent != task.ConsentAsked:
		s.edit(effect, func(e *task.Effect) { e.Consent = task.ConsentAsked })
		s.Notef("asked before it would %s", s.Describe(effect))
	}
	return false
}

// restriction is Ask or Never if [autonomy] keeps pablo from an effect, and otherwise Do.
func (s TaskView) restriction(effect task.Effect) Level {
	if level := s.level(effect); effect.Consent != task.ConsentGiven && s.task.Cause.By != task.ByUser && (level == Ask || level == Never) {
		return level
	}
	return Do
}

// level is how freely pablo may take an effect on its own.
func (s TaskView) level(effect task.Effect) Level {
	switch verb := effect.Verb; {
	case verb == task.MarkReady, verb == task.MarkDraft, verb == task.RerunFailed, verb == task.TrackerStatus:
		return s.Rules.Autonomy.Act
	case verb == task.CleanUp && (s.task.MadeBranch || s.task.MadeWorktree):
		return s.Rules.Autonomy.Delete
	case verb == task.LaunchWorkflow, verb == task.LaunchAgent && slices.Contains(s.Rules.Writers, task.Agent(effect.Arg)):
		return s.Rules.Autonomy.Write
	default:
		return Do
	}
}

// changesNothing reports whether running the effect would change nothing, so that nobody need be asked.
func (s TaskView) changesNothing(effect task.Effect) bool {
	return s.satisfied(effect) && (effect.Verb != task.MarkReady || len(s.Rerequest()) == 0)
}

// satisfied reports whether the stored facts show the effect's aim as reached.
func (s TaskView) satisfied(effect task.Effect) bool {
	t := s.task
	switch effect.Verb {
	case task.MarkReady:
		return t.HasOpenPR() && !t.PR.Draft
	case task.MarkDraft:
		return !t.HasOpenPR() || t.PR.Draft
	case task.RerunFailed:
		return !t.HasOpenPR() || len(s.Checks().Broken()) == 0
	case task.TrackerStatus:
		return t.Issue == nil || strings.EqualFold(t.Issue.Status, effect.Arg)
	default:
		return false
	}
}

// withdraw takes back the question about an effect, if there is one.
func (s *Step) withdraw(effect task.Effect) {
	if effect.Consent == task.ConsentAsked {
		s.Notef("no longer asks whether to %s", s.Describe(effect))
	}
}

// decline records that pablo may not take an effect. It is dropped, unless the state's `then` must wait for the user to do it.
func (s *Step) decline(effect task.Effect, answer task.Consent) {
	if s.row().Then == "" {
		s.remove(effect)
		return
	}
	s.edit(effect, func(e *task.Effect) { e.Consent, e.Error = answer, "" })
}

// reviseDeclined drops a declined effect once the user has done it, and revives one that [autonomy] no longer forbids.
func (s *Step) reviseDeclined() {
	s.task.Effects = lists.Filter(s.task.Effects, func(e task.Effect) bool { return !e.Declined() || !s.satisfied(e) })
	for i, effect := range s.task.Effects {
		if effect.Consent == task.ConsentNever && s.level(effect) != Never {
			s.task.Effects[i].Consent = ""
		}
	}
}

// Asked lists the effects that wait for consent.
func (s TaskView) Asked() []task.Effect {
	return lists.Filter(s.task.Effects, func(e task.Effect) bool { return e.Consent == task.ConsentAsked })
}

// Answer approves or denies all that waits for consent.
func (s *Step) Answer(approve bool) error {
	if !s.Asking() {
		return fmt.Errorf("nothing on %s is waiting for consent", s.Spoken())
	}
	s.answerQuestions(approve)
	for _, effect := range s.Asked() {
		if approve {
			s.edit(effect, func(e *task.Effect) { e.Consent = task.ConsentGiven })
			s.Notef("you allowed it to %s", s.Describe(effect))
		} else {
			s.decline(effect, task.ConsentDenied)
			s.Notef("you did not allow it to %s", s.Describe(effect))
		}
	}
	return nil
}
