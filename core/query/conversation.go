package query

import (
	"slices"

	"pablo/core/runs"
	"pablo/core/task"
)

func (d Detail) plainRuns() []task.Run {
	all := make([]task.Run, len(d.Runs))
	for i, view := range d.Runs {
		all[i] = view.Run
	}
	return all
}

// Addressee is the run that a message would go to, or zero.
func (d Detail) Addressee() task.Run { return runs.Addressee(d.plainRuns()) }

// Conversation lists the runs of the one that the user is having, oldest first. It is empty if the agent that they
// last dealt with has been told nothing and has no question.
func (d Detail) Conversation() []RunView {
	last := runs.LastDealtWith(d.plainRuns())
	if len(last.Messages) == 0 && last.Hold.Question == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.Runs), func(view RunView) bool { return view.Conversation() != last.Conversation() })
}

// BesideQuestion is the run for a screen on which a flag has its question already.
func (v RunView) BesideQuestion() RunView {
	v.Report = runs.ReportBesideQuestion(v.Run)
	return v
}
