package gated

import (
	"slices"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Held is the error of a run that stops for now, and is to go on at its phase.
type Held struct{ task.Hold }

func (h *Held) Error() string { return h.Why }

// holdAfter holds the run after a phase that has passed, if hold_after has one of the names. It reads
// the record, so that a run that was killed just before the hold still holds.
func (f *flow) holdAfter(phase string, names ...string) error {
	phase = f.lastPass(phase)
	listed := slices.ContainsFunc(names, func(name string) bool { return slices.Contains(f.settings.HoldAfter, name) })
	wentOn := f.phases[len(f.phases)-1].Name != phase || f.releasedFrom(task.HoldAfter, phase)
	if f.benchRoster != "" || !listed || wentOn {
		return nil
	}
	return &Held{task.Hold{Kind: task.HoldAfter, Phase: phase, Why: "hold_after lists " + phase}}
}

// awaitSession holds the run while a person has a session open in the files that a landing would change.
// An agent of the user's own cannot be held, and its work is put on a branch instead.
func (f *flow) awaitSession() error {
	s, err := f.View(f.Task.ID)
	if open := s.MustBeUnattended(); err == nil && open != nil && f.Run.Flow != nil {
		return &Held{task.Hold{Kind: task.HoldSession, Why: open.Error()}}
	}
	return err
}

// releasedFrom reports whether the run is going on from that hold.
func (f *flow) releasedFrom(kind task.HoldKind, phase string) bool {
	return f.asked.Released.Kind == kind && f.asked.Released.Phase == phase
}

// Release says why a held run may go on now, or that the user has ended it. With neither, it waits on.
func Release(s lifecycle.TaskView, run task.RunSummary) (why string, denied bool) {
	switch run.Hold.Kind {
	case task.HoldCI:
		if ciIsDone(s, run.Hold.Commit) {
			return "since the wait for CI is over", false
		}
	case task.HoldSession:
		if s.Session == nil {
			return "since you have ended your session", false
		}
	case task.HoldConsent:
		if question, _ := s.Question(task.TopicPush); question.Consent != task.ConsentAsked {
			return "since its push is settled", false
		}
	case task.HoldBlocked, task.HoldAfter:
		if s.HoldAnswer(run.ID) == task.ConsentGiven {
			return "since you approved", false
		}
	case task.HoldEnded:
	}
	return "", s.HoldAnswer(run.ID) == task.ConsentDenied
}

// Resumes reports whether asking for a workflow again means going on with its last run.
func Resumes(last task.Run, asked task.Flow) bool {
	return last.Status == task.RunInterrupted && last.Flow != nil &&
		(asked.Instruction == "" || asked.Instruction == last.Flow.Instruction) && (asked.Threads == nil || slices.Equal(asked.Threads, last.Flow.Threads)) &&
		(asked.Request == "" || asked.Request == last.Flow.Request) && (len(asked.Rosters) == 0 || slices.Equal(asked.Rosters, last.Flow.Rosters))
}
