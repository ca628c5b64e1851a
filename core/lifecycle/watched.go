package lifecycle

import (
	"slices"

	"pablo/core/lists"
	"pablo/core/task"
)

// followWatched moves somebody else's pull request to the state that adopting it now would give. Its author never
// runs `pablo draft`, so the table's checks alone would leave it stuck.
func (s *Step) followWatched() {
	t := &s.task
	t.Spent, t.Held, t.Unplaced = nil, false, false
	t.Effects = lists.Filter(t.Effects, func(effect task.Effect) bool { return !s.reservedForAuthor(effect) })
	if state, cause := s.placement(); s.endOfChain(state) != t.State {
		cause.By, cause.Evidence = task.ByPoller, nil
		s.moveWithoutEffects(s.endOfChain(state), cause)
	}
}

// reservedForAuthor reports whether an effect must not run because the pull request is somebody else's.
func (s TaskView) reservedForAuthor(effect task.Effect) bool {
	own := []task.Verb{task.MarkReady, task.MarkDraft, task.RerunFailed, task.TrackerStatus, task.LaunchAgent, task.LaunchWorkflow}
	guides := s.task.IsReview() && effect.Arg == string(task.ReviewGuide)
	return s.task.OnlyWatched() && !guides && slices.Contains(own, effect.Verb)
}

// Barred lists the agents that would do an author's work on somebody else's pull request.
func (s TaskView) Barred() []task.Agent {
	if s.MustBeMine() == nil {
		return nil
	}
	return append([]task.Agent{task.CIAnalyst, task.PRFeedback, task.TaskFeedback}, s.Rules.Writers...)
}

// MayLaunch refuses an agent that is barred.
func (s TaskView) MayLaunch(name task.Agent) error {
	if slices.Contains(s.Barred(), name) {
		return s.MustBeMine()
	}
	return nil
}
