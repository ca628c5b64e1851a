package listing

import (
	"fmt"
	"slices"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/tui/cells"
)

// step is a command, with %d for the task, and what it is good for.
type step struct{ command, purpose string }

// next is for a person. A pipe may lead to an agent, which is not to be prompted to act.
func (p Printer) next(d query.Detail) []string {
	if p.piped() {
		return nil
	}
	steps := slices.Concat(flagSteps(d.Card), stateSteps(d))
	for i, s := range steps {
		steps[i].command = fmt.Sprintf(s.command, d.ID)
	}
	// The task's one next step leads, and the others are what else might do.
	if next := d.Next; next.Kind != "" && next.Command != fmt.Sprintf("pablo show %d", d.ID) {
		steps = slices.Insert(slices.DeleteFunc(steps, func(s step) bool { return s.command == next.Command }), 0, step{next.Command, next.Text})
	}
	widest := 0
	for _, s := range steps {
		widest = max(widest, len(s.command))
	}
	var lines []string
	for _, s := range steps {
		lines = append(lines, p.hanging(gap+cells.Fit(p.in(p.theme.Accent, s.command), widest, "")+gap, p.in(p.theme.Muted, s.purpose))...)
	}
	return lines
}

// flagSteps are for the flags that one command answers.
func flagSteps(card board.Card) []step {
	flagged := func(kinds ...task.FlagKind) bool {
		return slices.ContainsFunc(card.Flags, func(flag task.Flag) bool { return slices.Contains(kinds, flag.Kind) })
	}
	var steps []step
	if flagged(task.FlagQuestion) {
		steps = append(steps, step{"pablo tell %d -m TEXT", "answer the question"})
	}
	if flagged(task.FlagConsent) {
		steps = append(steps, step{"pablo approve %d", "let it go on"}, step{"pablo deny %d", "refuse"})
	}
	if flagged(task.FlagConflict) {
		steps = append(steps, step{"pablo sync %d --apply", "rebase it, with an agent for the conflicts"})
	}
	if flagged(task.FlagReadyToMerge) {
		steps = append(steps, step{"pablo merge %d", "merge it, and close the task"})
	}
	if flagged(task.FlagRunFailed, task.FlagEjected, task.FlagCIStuck, task.FlagNoReview, task.FlagUnanswered, task.FlagLateFeedback, task.FlagQAFailed) {
		steps = append(steps, step{"pablo dismiss %d", "hide the flags until something changes"})
	}
	return steps
}

func stateSteps(d query.Detail) []step {
	var steps []step
	unlessReported := func(name task.Agent, purpose string) {
		if d.Outdated && name == task.CIAnalyst || !slices.ContainsFunc(d.Runs, func(run query.RunView) bool { return run.Name == name }) {
			steps = append(steps, step{"pablo agent " + string(name) + " %d", purpose})
		}
	}
	goThere := step{`cd "$(pablo path %d)"`, "work on it"}
	handOver := step{"pablo draft %d -m MESSAGE", "commit, push and hand it over"}
	if d.IsReview() && d.Open() && d.State != task.Waiting {
		return reviewSteps(d.Card)
	}
	if d.OnlyWatched() && d.Open() && d.State != task.Waiting {
		return []step{{"pablo close %d", "stop watching it"}}
	}
	switch d.State {
	case task.InProgress:
		return []step{goThere, handOver}
	case task.Waiting:
		return []step{{"pablo resume %d", "take it up again"}}
	case task.Draft:
		if d.Held {
			steps = append(steps, step{"pablo ready %d", "end the hold, and ask for a review"})
		}
		return steps
	case task.CIRed:
		unlessReported(task.CIAnalyst, "have the failure diagnosed")
		return append(steps, step{"pablo rerun %d", "run the failed checks again"}, step{goThere.command, "mend it and push; green CI moves it on"})
	case task.RequestChanges:
		unlessReported(task.PRFeedback, "have the review summarised")
		return append(steps, goThere, handOver, step{"pablo ready %d", "ask again with no new code"})
	case task.TestingFailed:
		unlessReported(task.TaskFeedback, "have the failure diagnosed")
		return append(steps, goThere, handOver)
	default:
		return nil
	}
}
