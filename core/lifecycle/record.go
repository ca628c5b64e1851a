package lifecycle

import (
	"slices"
	"time"

	"pablo/core/task"
)

// MarkRead notes that the user has seen the news given. Newer news stays unread.
func (s *Step) MarkRead(news string) {
	if s.task.Attention.Unread == news {
		s.task.Attention.Unread = ""
	}
}

func (s *Step) markLastNoteUnread() { s.task.Attention.Unread = s.Notes[len(s.Notes)-1].Text }

// TellOfWorkflow marks the task unread for a workflow that a state has launched, if the user wants to hear of writes.
func (s *Step) TellOfWorkflow(name task.Agent) {
	if s.Rules.Autonomy.Write == Tell {
		s.task.Attention.Unread = "launched " + string(name)
	}
}

// ConfirmStart records that the start has returned, so that the same request makes a new task from now on.
func (s *Step) ConfirmStart() { s.task.Unconfirmed = "" }

// SetBaseline replaces the guess of when QA's round began.
func (s *Step) SetBaseline(at time.Time) { s.task.QA = task.QAWindow{Baseline: at} }

// SetFetched dates a pull request that was fetched again and found unchanged.
func (s *Step) SetFetched(at time.Time) { s.task.PR.Fetched = at }

// ForgetLaunch lets a withdrawn run's checks be diagnosed should they fail again, unless another of the runs has them too.
func (s *Step) ForgetLaunch(withdrawn task.Run, runs []task.Run) {
	undiagnosed := func(e task.Evidence) bool {
		return slices.Contains(withdrawn.Cause.Evidence, e) && !slices.ContainsFunc(runs, func(run task.Run) bool {
			neverRan := run.Status == task.RunStopped && run.Started.IsZero()
			return run.Name == withdrawn.Name && !neverRan && slices.Contains(run.Cause.Evidence, e)
		})
	}
	if seen := s.task.Launched[withdrawn.Name]; seen != nil {
		s.task.Launched[withdrawn.Name] = slices.DeleteFunc(seen, undiagnosed)
	}
}
