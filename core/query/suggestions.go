package query

import (
	"fmt"
	"slices"

	"pablo/core/board"
	"pablo/core/task"
)

// Suggestion is a command, and what it is good for.
type Suggestion struct{ Command, Purpose string }

// Suggestions begin with the task's next step. The others are what else might do.
func (d Detail) Suggestions() []Suggestion {
	steps := slices.Concat(flagSteps(d.Card), stateSteps(d))
	for i, s := range steps {
		steps[i].Command = fmt.Sprintf(s.Command, d.ID) // each has %d for the task
	}
	if next := d.Next; next.Kind != "" && next.Command != fmt.Sprintf("pablo show %d", d.ID) {
		others := slices.DeleteFunc(steps, func(s Suggestion) bool { return s.Command == next.Command })
		return slices.Insert(others, 0, Suggestion{next.Command, next.Text})
	}
	return steps
}

// flagSteps are for the flags that one command answers.
func flagSteps(card board.Card) []Suggestion {
	var steps []Suggestion
	if card.Flagged(task.FlagQuestion) {
		steps = append(steps, Suggestion{"pablo tell %d -m TEXT", "answer the question"})
	}
	if card.Flagged(task.FlagConsent) {
		steps = append(steps, Suggestion{"pablo approve %d", "let it go on"}, Suggestion{"pablo deny %d", "refuse"})
	}
	if card.Flagged(task.FlagConflict) {
		steps = append(steps, Suggestion{"pablo sync %d --apply", "rebase it, with an agent for the conflicts"})
	}
	if card.Flagged(task.FlagReadyToMerge) {
		steps = append(steps, Suggestion{"pablo merge %d", "merge it, and close the task"})
	}
	if card.Flagged(task.FlagRunFailed, task.FlagEjected, task.FlagCIStuck, task.FlagNoReview, task.FlagUnanswered, task.FlagLateFeedback, task.FlagQAFailed) {
		steps = append(steps, Suggestion{"pablo dismiss %d", "hide the flags until something changes"})
	}
	return steps
}

func stateSteps(d Detail) []Suggestion {
	var steps []Suggestion
	unlessReported := func(name task.Agent, purpose string) {
		if d.Outdated && name == task.CIAnalyst || !slices.ContainsFunc(d.Runs, func(run RunView) bool { return run.Name == name }) {
			steps = append(steps, Suggestion{"pablo agent " + string(name) + " %d", purpose})
		}
	}
	goThere := Suggestion{`cd "$(pablo path %d)"`, "work on it"}
	handOver := Suggestion{"pablo draft %d -m MESSAGE", "commit, push and hand it over"}
	if d.IsReview() && d.Open() && d.State != task.Waiting {
		return reviewSteps(d.Card)
	}
	if d.OnlyWatched() && d.Open() && d.State != task.Waiting {
		return []Suggestion{{"pablo close %d", "stop watching it"}}
	}
	switch d.State {
	case task.InProgress:
		return []Suggestion{goThere, handOver}
	case task.Waiting:
		return []Suggestion{{"pablo resume %d", "take it up again"}}
	case task.Draft:
		if d.Held {
			steps = append(steps, Suggestion{"pablo ready %d", "end the hold, and ask for a review"})
		}
		return steps
	case task.CIRed:
		unlessReported(task.CIAnalyst, "have the failure diagnosed")
		return append(steps, Suggestion{"pablo rerun %d", "run the failed checks again"}, Suggestion{goThere.Command, "mend it and push; green CI moves it on"})
	case task.RequestChanges:
		unlessReported(task.PRFeedback, "have the review summarised")
		return append(steps, goThere, handOver, Suggestion{"pablo ready %d", "ask again with no new code"})
	case task.TestingFailed:
		unlessReported(task.TaskFeedback, "have the failure diagnosed")
		return append(steps, goThere, handOver)
	default:
		return nil
	}
}

func reviewSteps(card board.Card) []Suggestion {
	if card.State == task.Reviewed {
		return []Suggestion{{"pablo close %d", "stop following it"}}
	}
	return []Suggestion{
		{`cd "$(pablo path %d)"`, "read it"},
		{"pablo reply %d --at FILE:LINE", "draft a comment"},
		{"pablo send %d --approve", "send your review; or --request-changes, or --comment"},
	}
}
