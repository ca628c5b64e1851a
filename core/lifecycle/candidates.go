package lifecycle

import (
	"strings"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

// worstSkew is how far ahead of the forge's a laptop's clock is thought to get, a wrong zone or day included.
const worstSkew = 48 * time.Hour

// OwnCandidate picks the task's pull request from those that share its branch's name. taken says
// which belong to other tasks.
func (s TaskView) OwnCandidate(candidates []task.PullSummary, taken func(task.PullRef) bool) (task.PullSummary, bool) {
	free := s.free(candidates, taken)
	if open, found := lists.Find(free, func(c task.PullSummary) bool { return c.State == task.PullOpen }); found {
		return open, true
	}
	return lists.Find(free, func(c task.PullSummary) bool {
		if known := s.task.PR; known != nil {
			return c.Ref.Number > known.Ref.Number
		}
		return !s.Predates(c)
	})
}

// DoubtfulCandidate picks a merged pull request that may seem older than the task only because the
// local clock is ahead. Its commits can tell, on a branch that began with the task.
func (s TaskView) DoubtfulCandidate(candidates []task.PullSummary, taken func(task.PullRef) bool) (task.PullSummary, bool) {
	t := s.task
	return lists.Find(s.free(candidates, taken), func(c task.PullSummary) bool {
		return t.MadeBranch && t.ForkPoint.Commit != "" && c.State == task.PullMerged && s.Predates(c) && t.Created.Sub(c.Created) < worstSkew
	})
}

// Predates reports whether a pull request that has ended unseen is dated before the task.
func (s TaskView) Predates(pull task.PullSummary) bool {
	return s.task.PR == nil && pull.State != task.PullOpen && !pull.Created.After(s.task.Created)
}

func (s TaskView) free(candidates []task.PullSummary, taken func(task.PullRef) bool) []task.PullSummary {
	return lists.Filter(candidates, func(c task.PullSummary) bool {
		return strings.EqualFold(c.HeadOwner, s.task.Remotes.Push.Repo.Owner) && !taken(c.Ref) && !s.replaced(c)
	})
}

// replaced reports whether a pull request is an earlier one that nobody has touched since the task's was
// opened. A reply that shows it open is from before it was closed, since reopening would have dated it.
func (s TaskView) replaced(pull task.PullSummary) bool {
	known := s.task.PR
	return known != nil && pull.Ref.Repo.Is(known.Ref.Repo) && pull.Ref.Number < known.Ref.Number && pull.Updated.Before(known.Created)
}
