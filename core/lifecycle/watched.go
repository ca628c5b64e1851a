package lifecycle

import (
	"slices"

	"pablo/core/task"
)

// mirror keeps somebody else's pull request in the state that it would be adopted in. Its author never
// hands it over through pablo, so the table's checks would leave it stuck.
func (s *Step) mirror() {
	t := &s.Task
	t.Spent, t.Held, t.Unplaced = nil, false, false
	t.Effects = filter(t.Effects, func(effect task.Effect) bool { return !s.forAuthor(effect) })
	if state, cause := s.placement(); s.endOfChain(state) != t.State {
		cause.By, cause.Evidence = task.ByPoller, nil
		s.rest(s.endOfChain(state), cause)
	}
}

// forAuthor reports whether an effect is one that pablo takes only on the user's own pull request, and this is not.
func (s TaskView) forAuthor(effect task.Effect) bool {
	own := []task.Verb{task.MarkReady, task.MarkDraft, task.RerunFailed, task.TrackerStatus, task.LaunchAgent, task.LaunchWorkflow}
	return s.Task.OnlyWatched() && slices.Contains(own, effect.Verb)
}

// MayLaunch refuses an agent that does an author's work on somebody else's pull request.
func (s TaskView) MayLaunch(name task.Agent) error {
	if slices.Contains([]task.Agent{task.CIAnalyst, task.PRFeedback, task.TaskFeedback}, name) || slices.Contains(s.Rules.Writers, name) {
		return s.MustBeMine()
	}
	return nil
}
