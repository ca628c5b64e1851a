package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"pablo/core/lists"
	"pablo/core/task"
)

// With adds the session that a person has open in one of the task's folders. Of several, it is one that asks something, or else is working.
func (s TaskView) With(open []task.OpenSession) TaskView {
	for _, session := range open {
		within := func(dir string) bool {
			return dir != "" && (session.Dir == dir || strings.HasPrefix(session.Dir, dir+"/"))
		}
		here := within(s.task.Worktree) || slices.ContainsFunc(s.task.Scratches, func(scratch task.Scratch) bool { return within(scratch.Path) })
		if here && (s.Session == nil || session.Asks || session.Working && !s.Session.Asks) {
			s.Session = &session
		}
	}
	return s
}

// MustBeUnattended refuses to change the files of a task under a person's session.
func (s TaskView) MustBeUnattended() error {
	if s.Session == nil {
		return nil
	}
	return fmt.Errorf("you have a %s session open in %s", s.Session.Harness, s.Session.Dir)
}

func (s TaskView) sessionFlags() []task.Flag {
	held := lists.Filter(s.task.ActiveRuns(), func(run task.RunSummary) bool { return run.Hold.Kind == task.HoldSession })
	return lists.Map(held, func(run task.RunSummary) task.Flag {
		return flagf(task.FlagSession, fmt.Sprint(run.ID), "the work of %s lands once you end your session: %s", run.Name, run.Hold.Why)
	})
}
