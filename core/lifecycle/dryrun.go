package lifecycle

import (
	"pablo/core/task"
)

// DryRun notes what each queued effect would do, for a dry run. idle reports those that would do nothing
// for a reason that the task does not record.
func (s *Step) DryRun(idle func(task.Effect) bool) {
	for _, effect := range s.task.Effects {
		if effect.Declined() || !DueAfter(effect.FailedAt, effect.RetryAt, s.Now) || s.changesNothing(effect) || s.reservedForAuthor(effect) || s.hasNothingToDo(effect) || idle(effect) {
			continue
		}
		switch what := s.Describe(effect); {
		case s.task.Open() && s.Waits(effect): // those of a closed task only wait for each other
			s.Notef("would not %s yet, since %s", what, s.whyItWaits(effect))
		case s.restriction(effect) == Never:
			s.Notef("would not %s, since [autonomy] says never", what)
		case effect.Consent == task.ConsentAsked && s.restriction(effect) == Ask:
			s.Notef("would go on waiting for your consent to %s", what)
		case s.restriction(effect) == Ask:
			s.Notef("would ask for your consent to %s", what)
		case effect.Verb == task.CleanUp:
			s.Notef("would %s, unless work would be lost", what)
		default:
			s.Notef("would %s", what)
		}
	}
}

// hasNothingToDo reports whether the task's own record shows that an effect has nothing to act on.
func (s TaskView) hasNothingToDo(effect task.Effect) bool {
	switch effect.Verb {
	case task.LaunchAgent, task.LaunchWorkflow, task.RerunFailed, task.Notify:
		return s.AlreadyLaunched(s.OnceKey(effect.Action))
	case task.CleanUp:
		return !s.task.MadeBranch && !s.task.MadeWorktree
	default:
		return false
	}
}

func (s TaskView) whyItWaits(effect task.Effect) string {
	switch {
	case effect.Verb == task.MarkDraft:
		return "it was marked ready by hand"
	case s.task.Held:
		return "it is held as a draft"
	case !s.task.HasOpenPR():
		return "it is " + string(s.task.PR.State)
	default:
		return "CI is no longer green"
	}
}
