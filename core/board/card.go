// Package board turns tasks into what every view shows: cards, lanes, whose turn it is, the queues.
package board

import (
	"fmt"
	"slices"

	"pablo/core/english"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Card is a task with all that the rules say about it.
type Card struct {
	task.Task
	// Name is what every view calls the task, and StateName its state.
	Name, StateName string
	// Naming is for its other states.
	Naming   lifecycle.Naming
	Emoji    string
	Next     Next
	YourTurn bool
	Flags    []task.Flag
	Checks   lifecycle.Checks
	Reviews  lifecycle.Reviews
	// Merge is nil with no open pull request.
	Merge *lifecycle.MergeBox
	// Outdated is set when the latest diagnosis is about an earlier commit.
	Outdated bool
	// Asking is set while an effect waits for consent.
	Asking                   bool
	InReviewQueue, InQAQueue bool
	// Fixes are what an agent can be set to, the most fitting first.
	Fixes []lifecycle.Fix
	// Barred are the agents that may not be launched.
	Barred []task.Agent
	// Destinations are the states that the task can be moved to.
	Destinations []task.State
	Stack        Stack
	// SinceReview says what has changed since the user's last review, if they have written one.
	SinceReview string
	// Session is one that the user has open in the task's folders.
	Session *task.OpenSession
	// Unjudged is set while the user's rules are not known. The card then has only what is stored.
	Unjudged bool
}

// NewCard applies the rules to a task.
func NewCard(s lifecycle.TaskView) Card {
	row, _ := s.Rules.Table.Row(s.Task().State)
	card := Card{
		Name: s.Task().Name(false), StateName: s.StateName(), Naming: s.Rules.Naming(),
		Task: s.Task(), Emoji: s.Rules.Naming().Emoji(row.State, row.Emoji), YourTurn: s.YourTurn(), Flags: s.Flags(), Merge: s.MergeBox(),
		Checks: s.Checks(), Reviews: s.Reviews(), Outdated: s.Outdated(), Asking: s.Asking(), Fixes: s.Fixes(), SinceReview: s.SinceReview(),
		InReviewQueue: s.InReviewQueue(), InQAQueue: s.InQAQueue(), Destinations: s.Rules.Table.Destinations(), Session: s.Session, Barred: s.Barred(),
	}
	card.Next = triage{&card, &s}.next()
	return card
}

// UnjudgedCard applies no rule that the user may have changed.
func UnjudgedCard(s lifecycle.TaskView) Card {
	t := s.Task()
	row, _ := s.Rules.Table.Row(t.State)
	return Card{Task: t, Name: t.Name(false), StateName: string(t.State), Emoji: row.Emoji, Checks: s.Checks(), Unjudged: true}
}

// Listed reports whether the card belongs on the board: it is open, or closed and flagged.
func (c Card) Listed() bool { return c.Open() || len(c.Flags) > 0 }

// Tone is how a piece of news should look.
type Tone int

// The tones, from the calmest.
const (
	Quiet Tone = iota
	Busy
	Good
	Warning
	Bad
)

// Remark is a few words with their tone.
type Remark struct {
	Text string
	Tone Tone
}

// CIRemark is the checks in a few words, "9/9" or the name of what failed. Its tone is the verdict:
// Good, Bad, Busy for pending, and Quiet with no text for unknown.
func (c Card) CIRemark() Remark {
	progress := fmt.Sprintf("%d/%d", len(c.Checks.Passed), c.Checks.Total())
	if c.Checks.Total() == 0 {
		progress = "no checks"
	}
	switch failed := c.Checks.Failed; {
	case c.CI.Verdict == task.Unknown, c.Unjudged, c.CI.Verdict == task.Pending && !c.Open(): // no poll will see those end
		return Remark{}
	case len(failed) == 1:
		return Remark{failed[0].Name, Bad}
	case len(failed) > 1:
		return Remark{fmt.Sprintf("%s +%d", failed[0].Name, len(failed)-1), Bad}
	case c.CI.Verdict == task.Green:
		return Remark{progress, Good}
	case c.Checks.Total() == 0:
		return Remark{"waiting", Busy}
	default:
		return Remark{progress, Busy}
	}
}

// Status is the one thing most worth knowing about the task, in a few words. Busy means that an agent is running.
func (c Card) Status() Remark {
	run, active := c.LastRun, c.ActiveRuns()
	switch running := slices.IndexFunc(active, func(run task.RunSummary) bool { return run.Status == task.RunRunning }); {
	case running >= 0:
		return Remark{string(active[running].Name), Busy}
	case c.Unsent.Drafts > 0 && c.Open() && c.Parked == nil && (len(c.Flags) == 0 || c.Flags[0].Kind == task.FlagUnanswered):
		return Remark{english.Count(c.Unsent.Drafts, "draft") + " to send", Good}
	case len(c.Flags) > 0:
		return c.flagRemark(c.Flags[0])
	case c.Session != nil && c.Session.Working:
		return Remark{string(c.Session.Harness) + " working", Busy}
	case c.Session != nil:
		return Remark{string(c.Session.Harness) + " waits for you", Warning}
	case run != nil && run.Status == task.RunQueued:
		return Remark{string(run.Name) + " queued", Quiet}
	case c.Parked != nil:
		return Remark{"parked from " + c.Naming.Of(c.Parked.From), Quiet}
	case run != nil && run.Hold.Kind == task.HoldCI && c.State == task.CIRed:
		return Remark{string(run.Name) + " waits for CI", Quiet}
	case c.IsReview() && c.Open():
		return c.reviewRemark()
	case c.OnlyWatched() && c.Open():
		return Remark{"watching " + c.PR.Author.String() + "'s", Quiet}
	case c.Merge != nil && c.Merge.Automatic != "" && c.State == task.NeedsTesting:
		return Remark{c.Merge.Automatic, Quiet}
	case c.InQAQueue && c.blockedBy(lifecycle.BlockedByQA):
		return Remark{"with QA", Quiet}
	case c.Merge != nil && !c.Merge.Ready() && c.State == task.NeedsTesting:
		return Remark{blockerWords(c.Merge.Blockers[0]), Quiet}
	case c.InReviewQueue && len(c.Reviews.Approvals) > 0:
		return Remark{fmt.Sprintf("%d of %d approvals", len(c.Reviews.Approvals), c.Reviews.Needed), Quiet}
	case c.InReviewQueue:
		return Remark{"no review yet", Quiet}
	case c.State == task.NeedsTesting && c.Merge != nil:
		return Remark{"ready to merge", Quiet}
	case c.State == task.Draft && c.Held:
		return Remark{"held as a draft", Quiet}
	case c.State == task.Draft:
		return Remark{"waiting for CI", Quiet}
	case !c.Open() && c.Ending.Merged:
		return Remark{"merged", Good}
	default:
		return c.reportRemark()
	}
}

func (c Card) reportRemark() Remark {
	reports := map[task.State]struct {
		by   task.Agent
		what string
	}{
		task.InProgress:     {task.TaskAnalyst, "analysis"},
		task.CIRed:          {task.CIAnalyst, "diagnosis"},
		task.RequestChanges: {task.PRFeedback, "summary"},
		task.TestingFailed:  {task.TaskFeedback, "diagnosis"},
	}
	report, run := reports[c.State], c.LastRun
	switch {
	case run == nil || run.Status != task.RunDone:
		return Remark{}
	case run.Name != report.by && (c.State == task.InProgress || report.by != "" && c.workedOnHead()): // a workflow, or an agent of the user's own
		return Remark{string(run.Name) + " done", Good}
	case run.Name != report.by:
		return Remark{}
	case c.Outdated:
		return Remark{report.what + " outdated", Warning}
	default:
		return Remark{report.what + " ready", Good}
	}
}

// workedOnHead reports whether the last run was no analyst's, and began at the commit that is still pushed.
func (c Card) workedOnHead() bool {
	analysts := []task.Agent{task.TaskAnalyst, task.CIAnalyst, task.PRFeedback, task.TaskFeedback}
	return c.PR != nil && c.LastRun.Head == c.PR.Head && !slices.Contains(analysts, c.LastRun.Name)
}
