package lifecycle

import (
	"fmt"
	"slices"
	"time"

	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
)

// NextEffect picks the first effect that may run now, leaving out those already tried. On the way it
// asks for consent where the rules want it.
func (s *Step) NextEffect(tried []task.Effect) (task.Effect, bool) {
	for _, effect := range slices.Clone(s.task.Effects) {
		if slices.ContainsFunc(tried, effect.Is) || effect.Declined() || !DueAfter(effect.FailedAt, effect.RetryAt, s.Now) {
			continue
		}
		if s.reservedForAuthor(effect) {
			s.withdraw(effect)
			s.remove(effect)
			continue
		}
		if s.Waits(effect) {
			// Consent was for the pull request as it was then, so ask again.
			if effect.Verb == task.MarkReady {
				s.withdraw(effect)
				s.edit(effect, func(e *task.Effect) { e.Consent, e.Error, e.RetryAt = "", "", time.Time{} })
			}
			continue
		}
		if s.permitted(effect) {
			return effect, true
		}
	}
	return task.Effect{}, false
}

// Waits reports whether an effect must not run as things stand, though it may later.
func (s TaskView) Waits(effect task.Effect) bool {
	t := s.task
	if !slices.ContainsFunc(t.Effects, effect.Is) || s.reservedForAuthor(effect) {
		return true
	}
	switch effect.Verb {
	case task.MarkReady:
		if t.PR == nil {
			return false // let it run, so that it fails with an explanation
		}
		return t.Held || !t.HasOpenPR() || t.PR.Draft && t.Cause.Green && s.verdict() != task.Green
	case task.MarkDraft:
		return t.Unplaced // a person has marked it ready since
	case task.FollowHead:
		return s.draftsHoldHead()
	case task.LaunchAgent:
		return s.pending(task.FollowHead)
	case task.Notify:
		return s.AwaitsCause()
	case task.Teardown, task.DropScratch:
		return s.pending(task.StopRuns)
	case task.CleanUp:
		return s.pending(task.StopRuns) || s.pending(task.Teardown)
	default:
		return false
	}
}

// Succeed records an effect's end. did is what changed in the world, if anything.
func (s *Step) Succeed(effect task.Effect, did string, because task.Cause) {
	if did != "" {
		s.Didf(because, "%s", did)
		if seenByOthers(effect) {
			s.markDeed(task.DeedChange)
		}
		if because.By == task.ByPoller && s.level(effect) == Tell {
			s.markLastNoteUnread()
		}
	}
	s.remove(effect)
	if parked := s.task.Parked; parked != nil { // it was under way when the task was parked
		parked.Effects = lists.Filter(parked.Effects, func(e task.Effect) bool { return !e.Is(effect) })
	}
}

// Didf records an action with its reason.
func (s *Step) Didf(because task.Cause, format string, args ...any) {
	switch did := fmt.Sprintf(format, args...); {
	case because.By == task.ByPoller:
		s.Notef("%s, because %s", did, because.Why)
	case because.Why == s.task.Cause.Why: // the history has just said which command it was
		s.Notef("%s, on your command", did)
	default:
		s.Notef("%s (%s)", did, because.Why)
	}
}

// Attempt records that an effect is about to change the world.
func (s *Step) Attempt(effect task.Effect) {
	s.edit(effect, func(e *task.Effect) { e.Begun = true })
}

// Untold describes what an effect did, going by the pull request, if its process died before recording it.
func (s TaskView) Untold(effect task.Effect) string {
	switch pr := s.task.PR; {
	case !effect.Begun || effect.Error != "" || pr == nil:
	case effect.Verb == task.MarkReady && !pr.Draft:
		return fmt.Sprintf("finished marking %s ready for review", pr.Ref)
	case effect.Verb == task.MarkDraft && pr.Draft:
		return fmt.Sprintf("finished turning %s into a draft", pr.Ref)
	}
	return ""
}

// Postpone keeps an effect for later without counting a failure.
func (s *Step) Postpone(effect task.Effect) {
	s.edit(effect, func(e *task.Effect) { e.Error, e.RetryAt = "", time.Time{} })
}

// Fail keeps an effect, visibly, for another try.
func (s *Step) Fail(effect task.Effect, problem string, notBefore time.Time) {
	s.edit(effect, func(e *task.Effect) {
		if e.Error != problem {
			s.Notef("could not %s: %s", s.Describe(effect), problem)
		}
		e.Attempts, e.Error = e.Attempts+1, problem
		e.FailedAt, e.RetryAt = s.Now, latest(s.Now.Add(Backoff(e.Attempts)), notBefore)
	})
}

// Describe completes the sentence "pablo would …".
func (s TaskView) Describe(effect task.Effect) string {
	pull := "the " + s.task.Words().Pull
	if s.task.PR != nil {
		pull = s.task.PR.Ref.String()
	}
	switch effect.Verb {
	case task.MarkReady:
		if reviewers := s.Rerequest(); len(reviewers) > 0 && s.satisfied(effect) {
			return "ask " + english.Some(lists.Map(reviewers, func(login task.Login) string { return string(login) })) + " to review " + pull + " again"
		}
		return "mark " + pull + " ready for review"
	case task.MarkDraft:
		return "turn " + pull + " into a draft"
	case task.QABaseline:
		return "record the QA baseline"
	case task.RerunFailed:
		return "re-run the failed checks"
	case task.RerunWaiting:
		return "re-run the checks that waited for their run to end"
	case task.Notify:
		return "notify you"
	case task.LaunchAgent, task.LaunchWorkflow:
		return "launch " + effect.Arg
	case task.TrackerStatus:
		return fmt.Sprintf("set %s to `%s`", s.task.Label(), effect.Arg)
	case task.FollowHead:
		return "bring the worktree to the head of " + pull
	case task.StopRuns:
		return "stop its agents"
	case task.Teardown:
		return "run the teardown command"
	case task.DropScratch:
		return "remove its scratch worktrees"
	case task.CleanUp:
		return "remove its worktree and branch"
	}
	return effect.String()
}

func (s TaskView) pending(verb task.Verb) bool {
	effects := s.task.Effects
	if s.task.Parked != nil {
		effects = s.task.Parked.Effects
	}
	return slices.ContainsFunc(effects, func(e task.Effect) bool { return e.Verb == verb })
}

func (s *Step) edit(effect task.Effect, change func(*task.Effect)) {
	if i := slices.IndexFunc(s.task.Effects, effect.Is); i >= 0 {
		change(&s.task.Effects[i])
	}
}

func (s *Step) remove(effect task.Effect) {
	s.task.Effects = lists.Filter(s.task.Effects, func(e task.Effect) bool { return !e.Is(effect) })
}

func (s *Step) drop(verb task.Verb) {
	s.task.Effects = lists.Filter(s.task.Effects, func(e task.Effect) bool { return e.Verb != verb })
}
