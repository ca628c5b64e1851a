package lifecycle

import (
	"slices"

	"pablo/core/lists"
	"pablo/core/task"
)

// AlreadyLaunched reports whether the agent has seen all the evidence that the task's state rests on.
func (s TaskView) AlreadyLaunched(name task.Agent) bool {
	return covers(s.task.Launched[name], s.task.Cause.Evidence)
}

// covers reports whether there is evidence, and all of it is known.
func covers(known, evidence []task.Evidence) bool {
	return len(evidence) > 0 && !slices.ContainsFunc(evidence, func(e task.Evidence) bool { return !slices.Contains(known, e) })
}

// OnceKey is the key in Task.Launched that keeps an effect from being taken twice for the same evidence.
func (s TaskView) OnceKey(action task.Action) task.Agent {
	switch action.Verb {
	case task.LaunchAgent, task.LaunchWorkflow:
		return task.Agent(action.Arg)
	case task.Notify: // each state notifies separately
		return task.Agent(string(action.Verb) + ":" + string(s.task.State))
	default:
		return task.Agent(action.Verb)
	}
}

// NoteLaunch records that the agent needs no further launch for the present evidence.
func (s *Step) NoteLaunch(name task.Agent) { s.noteLaunch(name, s.task.Cause.Evidence...) }

func (s *Step) noteLaunch(name task.Agent, evidence ...task.Evidence) {
	t := &s.task
	if len(evidence) == 0 {
		return
	}
	if t.Launched == nil {
		t.Launched = map[task.Agent][]task.Evidence{}
	}
	t.Launched[name] = lists.Union(t.Launched[name], evidence...)
}

// AskedFor is the cause of a run that the user launches. It carries what brought the task to its state.
func (s TaskView) AskedFor() task.Cause {
	cause := Command("asked for by hand")
	if s.task.Cause.By == task.ByPoller {
		cause.Why += ", after " + s.task.Cause.Why
	}
	if !s.checksFor(QAFailed) { // there the reviews that counted are approvals
		cause.Reviews = s.task.Cause.Reviews
	}
	return cause
}

// SeeRun updates the task's last run, failed runs and held runs.
func (s *Step) SeeRun(run task.RunSummary) {
	if run.Name == task.CommitWriter {
		return // whoever asked is waiting for it, and it is no news about the task
	}
	t := &s.task
	setup := run.Name == task.Setup
	if !setup {
		active := lists.Filter(t.ActiveRuns(), func(other task.RunSummary) bool { return other.ID != run.ID })
		if t.LastRun == nil || t.LastRun.ID <= run.ID {
			t.LastRun = &run
		}
		t.EarlierRuns = lists.Filter(append(active, run), func(other task.RunSummary) bool { return other.ID != t.LastRun.ID && other.Status.Active() })
	}
	s.seeHold(run)
	if run.Status.Active() || run.Status == task.RunStopped {
		t.FailedRuns = lists.Filter(t.FailedRuns, func(failed task.RunSummary) bool { return failed.ID != run.ID }) // it was resumed
		return
	}
	// A run clears only earlier failures of its own sort: setups clear setups, and agents clear agents.
	t.FailedRuns = lists.Filter(t.FailedRuns, func(failed task.RunSummary) bool { return (failed.Name == task.Setup) != setup || failed.ID > run.ID })
	// The news that its work could not land says more than that it has ended.
	aside := slices.ContainsFunc(t.Asides, func(aside task.Aside) bool { return aside.Run == run.ID })
	switch {
	case run.Status != task.RunDone && t.Open():
		t.FailedRuns = append(t.FailedRuns, run)
	case run.Status == task.RunDone && !setup && !aside:
		t.Attention.Unread = string(run.Name) + " has reported"
	}
}

// Outdated reports whether the latest diagnosis is about a commit that is no longer the head.
func (s TaskView) Outdated() bool {
	run, pr := s.task.LastRun, s.task.PR
	return run != nil && pr != nil && run.Name == task.CIAnalyst && run.Head != "" && run.Head != pr.Head
}

// ReviewsForAgent lists the reviews to give an agent: those that moved the task, or else this round's feedback, or else all earlier feedback.
func (s TaskView) ReviewsForAgent(cause task.Cause) []task.ReviewID {
	if len(cause.Reviews) > 0 || s.task.PR == nil {
		return cause.Reviews
	}
	asks := func(review task.Review) bool { return s.counts(review) && review.State != task.ReviewApproved }
	reviews := lists.Filter(s.roundReviews(), asks)
	if len(reviews) == 0 {
		reviews = lists.Filter(s.task.PR.Reviews, asks)
	}
	return lists.Map(reviews, func(review task.Review) task.ReviewID { return review.ID })
}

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
