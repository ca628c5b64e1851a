package gated

import (
	"slices"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Held is the error of a run that stops for now, and is to go on at its phase.
type Held struct{ task.Hold }

func (h *Held) Error() string { return h.Why }

// holdAfter holds the run if hold_after has one of the names. Only a phase that has just passed calls it.
func (f *flow) holdAfter(phase string, names ...string) error {
	if f.lane != "" || !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(f.settings.HoldAfter, name) }) {
		return nil
	}
	return &Held{task.Hold{Kind: task.HoldAfter, Phase: phase, Why: "hold_after lists " + phase}}
}

// Release says why a held run may go on now, or that the user has ended it. With neither, it waits on.
func Release(s lifecycle.Subject, run task.RunSummary) (why string, denied bool) {
	switch run.Hold.Kind {
	case task.HoldCI:
		if spoken(s, run.Hold.Commit) {
			return "since the wait for CI is over", false
		}
	case task.HoldConsent:
		if question, _ := s.Question(task.TopicPush); question.Consent != task.ConsentAsked {
			return "since its push is settled", false
		}
	case task.HoldBlocked, task.HoldAfter:
		if s.HoldAnswer(run.ID) == task.ConsentGiven {
			return "since you approved", false
		}
	}
	return "", s.HoldAnswer(run.ID) == task.ConsentDenied
}

// Resumes reports whether asking for a workflow again means going on with its last run.
func Resumes(last task.Run, asked task.Flow) bool {
	return last.Status == task.RunInterrupted && last.Flow != nil &&
		(asked.Request == "" || asked.Request == last.Flow.Request) && (len(asked.Rosters) == 0 || slices.Equal(asked.Rosters, last.Flow.Rosters))
}
