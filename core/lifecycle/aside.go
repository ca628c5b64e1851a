package lifecycle

import (
	"slices"

	"pablo/core/lists"
	"pablo/core/task"
)

// SetAside records that an agent's work waits on a branch of its own.
func (s *Step) SetAside(aside task.Aside) {
	if slices.ContainsFunc(s.task.Asides, func(known task.Aside) bool { return known.Branch == aside.Branch }) {
		return // its run has been resumed
	}
	s.task.Asides = append(slices.Clip(s.task.Asides), aside)
	s.Newsf("%s", asideFlag(aside).Text)
}

// ForgetAsides is for work that the user has taken in, or whose branch they have deleted.
func (s *Step) ForgetAsides(settled []task.Aside) {
	s.task.Asides = lists.Filter(s.task.Asides, func(aside task.Aside) bool { return !slices.Contains(settled, aside) })
	for _, aside := range settled {
		s.MarkRead(asideFlag(aside).Text)
	}
}

func (s TaskView) asideFlags() []task.Flag {
	if !s.task.Open() {
		return nil
	}
	return lists.Map(s.task.Asides, asideFlag)
}

func asideFlag(aside task.Aside) task.Flag {
	return flagf(task.FlagWorkAside, string(aside.Branch), "an agent's work %s", aside)
}
