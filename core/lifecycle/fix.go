package lifecycle

import (
	"fmt"
	"slices"

	"pablo/core/lists"
	"pablo/core/task"
)

// Fix is something about a task that an agent can be set to put right.
type Fix string

// The fixes, each named by what it is for.
const (
	FixConflict Fix = "conflict"
	FixQA       Fix = "QA failure"
	FixFeedback Fix = "feedback"
	FixCI       Fix = "red CI"
	// FixFresh builds a task that has no pull request yet.
	FixFresh Fix = "build"
)

// Fixes lists those that apply, the most fitting first. A conflict leads, since CI does not run on one and
// all other work would build on it. Then comes what has brought the task to its state.
func (s TaskView) Fixes() (fixes []Fix) {
	t := s.task
	if !t.Open() || t.OnlyWatched() {
		return nil
	}
	add := func(fix Fix, applies bool) {
		if applies && !slices.Contains(fixes, fix) {
			fixes = append(fixes, fix)
		}
	}
	add(FixConflict, len(s.conflictFlags()) > 0)
	add(FixFresh, t.PR == nil)
	if !t.HasOpenPR() {
		return fixes
	}
	add(FixFeedback, t.State == task.RequestChanges)
	add(FixQA, s.FailedQA())
	add(FixCI, t.CI.Verdict == task.Red)
	add(FixFeedback, len(t.PR.OpenThreads) > 0 || len(s.Unanswered()) > 0 || len(s.lateFeedback()) > 0)
	return fixes
}

// FailedQA reports whether a tester's failure stands against the task.
func (s TaskView) FailedQA() bool {
	return s.task.State == task.TestingFailed || s.checksFor(QAFailed) && len(s.qaFailedBeforeAdoption()) > 0
}

// MustHaveFix refuses a fix that does not apply, as when the task has moved on since the user looked.
func (s TaskView) MustHaveFix(fix Fix) error {
	if !slices.Contains(s.Fixes(), fix) {
		return fmt.Errorf("%s has changed since you looked, and the %s no longer applies", s.Spoken(), fix)
	}
	return nil
}

// ToAddress picks the threads that an agent is to answer. With nil for named, those are the open threads in which
// the user does not have the last word, and the comments that need an answer.
func (s TaskView) ToAddress(threads []task.ThreadView, named []task.ShortID) ([]task.ThreadView, error) {
	for _, id := range named {
		if thread, found := FindThread(threads, id); !found || thread.Kind == task.OnlyDraft {
			return nil, s.NoSuchThread(id)
		}
	}
	chosen := lists.Filter(threads, func(thread task.ThreadView) bool {
		switch {
		case named != nil:
			return slices.Contains(named, thread.Short)
		case thread.Kind != task.InlineThread:
			return thread.Kind == task.PlainComment && thread.NeedsAnswer
		}
		last := thread.Comments[len(thread.Comments)-1]
		return thread.NeedsAnswer || !thread.Resolved && !sameAccount(last.Author, userOf(*s.task.PR))
	})
	if len(chosen) == 0 && len(ReviewTexts(threads)) == 0 {
		return nil, fmt.Errorf("nothing on %s waits for an answer; `pablo threads %d --all` lists the threads, and --thread names one", s.task.PR.Ref, s.task.ID)
	}
	return chosen, nil
}

// ReviewTexts are what the reviews that have yet to be answered say beside their threads.
func ReviewTexts(threads []task.ThreadView) []task.ThreadView {
	return lists.Filter(threads, func(thread task.ThreadView) bool { return thread.Kind == task.ReviewText && !thread.Resolved })
}

// Reports picks from the task's runs, oldest first, the analysts' reports that still hold for a fix: the
// analysis of the task, and the latest diagnosis of what is to be fixed.
func (s TaskView) Reports(runs []task.Run, fix Fix) (reports []task.Run) {
	t := s.task
	reported := func(run task.Run) bool { return run.Status == task.RunDone && run.Report != "" }
	if analyses := lists.Filter(runs, func(run task.Run) bool { return run.Name == task.TaskAnalyst && reported(run) }); len(analyses) > 0 && fix != FixConflict {
		reports = append(reports, analyses[len(analyses)-1])
	}
	analyst := map[Fix]task.Agent{FixFeedback: task.PRFeedback, FixQA: task.TaskFeedback, FixCI: task.CIAnalyst}[fix]
	diagnoses := lists.Filter(runs, func(run task.Run) bool { return run.Name == analyst })
	if len(diagnoses) == 0 || t.PR == nil {
		return reports
	}
	// A push does not answer a reviewer or a tester, but it does outdate a log.
	last := diagnoses[len(diagnoses)-1]
	if reported(last) && (last.Head == t.PR.Head || fix != FixCI && !last.Queued.Before(t.Since)) {
		reports = append(reports, last)
	}
	return reports
}
