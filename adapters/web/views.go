package web

import (
	"fmt"
	"slices"
	"time"

	"pablo/core/board"
	"pablo/core/engine"
	"pablo/core/task"
	"pablo/core/timeline"
)

// runView is a run at one moment.
type runView struct {
	engine.RunView
	Now time.Time
	// Outdated is set for a diagnosis of CI on an earlier commit.
	Outdated bool
	// Log and LogErr are filled for the run's own page alone.
	Log    tail
	LogErr error
}

func viewsOf(runs []engine.RunView, pr *task.PullRequest, now time.Time) []runView {
	views := make([]runView, len(runs))
	for i, run := range runs {
		views[i] = runView{RunView: run, Now: now, Outdated: run.Name == task.CIAnalyst && pr != nil && run.Head != "" && run.Head != pr.Head}
	}
	return views
}

func (v *runView) Path() string                { return fmt.Sprintf("/tasks/%d/runs/%d", v.Task, v.ID) }
func (v *runView) Standing() board.Remark      { return timeline.Status(v.Status) }
func (v *runView) Took() time.Duration         { return v.Duration(v.Now) }
func (v *runView) Timeline() timeline.Timeline { return timeline.Of(v.Run, v.Now) }

// taskView is a task's page. Its lists are newest first.
type taskView struct {
	board.Card
	Now     time.Time
	Runs    []runView
	Moments []moment
}

// moment is a transition or else a note.
type moment struct {
	// Number counts from the oldest, and so stays the same as more are added.
	Number int
	At     time.Time
	Move   *task.Transition
	Note   string
}

func newTaskView(detail engine.Detail, now time.Time) *taskView {
	v := &taskView{Card: detail.Card, Now: now, Runs: viewsOf(detail.Runs, detail.PR, now)}
	for _, move := range detail.History {
		v.Moments = append(v.Moments, moment{At: move.At, Move: &move})
	}
	for _, note := range detail.Notes {
		v.Moments = append(v.Moments, moment{At: note.At, Note: note.Text})
	}
	slices.SortStableFunc(v.Moments, func(a, b moment) int { return a.At.Compare(b.At) })
	for i := range v.Moments {
		v.Moments[i].Number = i + 1
	}
	slices.Reverse(v.Moments)
	slices.Reverse(v.Runs)
	return v
}

// Unfolded reports whether a run is shown at first: the newest that has reported, and all since.
func (v *taskView) Unfolded(position int) bool {
	reported := func(run runView) bool { return run.Name != task.Setup && run.Report != "" }
	run := v.Runs[position]
	return !slices.ContainsFunc(v.Runs[:position], reported) && (run.Name != task.Setup || run.Status != task.RunDone)
}

type checkView struct {
	task.Check
	Tone board.Tone
}

// AllChecks has the failures first. Those that are ignored are Quiet.
func (v *taskView) AllChecks() []checkView {
	var views []checkView
	add := func(checks []task.Check, tone board.Tone) {
		for _, check := range checks {
			views = append(views, checkView{check, tone})
		}
	}
	add(v.Checks.Failed, board.Bad)
	add(v.Checks.Unfinished, board.Busy)
	add(v.Checks.Passed, board.Good)
	add(v.Checks.Ignored, board.Quiet)
	return views
}

type reviewView struct {
	task.Review
	Tone board.Tone
}

// AllReviews marks those that count in this round, and those that sent the task back.
func (v *taskView) AllReviews() []reviewView {
	var views []reviewView
	for _, review := range slices.Backward(v.PR.Reviews) {
		view := reviewView{Review: review}
		same := func(other task.Review) bool { return other.ID == review.ID }
		switch {
		case review.State == task.ReviewPending:
			continue
		case slices.ContainsFunc(v.Reviews.Approvals, same):
			view.Tone = board.Good
		case slices.ContainsFunc(v.Reviews.Feedback, same), review.State != task.ReviewApproved && slices.Contains(v.Cause.Reviews, review.ID):
			view.Tone = board.Bad
		}
		views = append(views, view)
	}
	return views
}

// row is a card in a list.
type row struct {
	board.Card
	Page *page
}

// Row gives a card what it needs of the page.
func (p *page) Row(card board.Card) row { return row{card, p} }
