package query

import (
	"context"
	"slices"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// FixPlan is what an agent would get for each of a task's Fixes, beside what its card has.
type FixPlan struct {
	// Threads are the open ones that could be addressed, and Chosen those that are unless the user says otherwise.
	Threads []task.ThreadView
	Chosen  []task.ShortID
	// Reviews are the reviews' own texts.
	Reviews []task.ThreadView
	Reports map[lifecycle.Fix][]task.Run
	Gates   []string
}

// PlanFix reads it from the store.
func (q *Queries) PlanFix(ctx context.Context, t task.Task) (FixPlan, error) {
	runs, err := q.ledger.RunsOf(t.ID)
	if err != nil {
		return FixPlan{}, err
	}
	s := q.ledger.View(t)
	var threads []task.ThreadView
	if slices.Contains(s.Fixes(), lifecycle.FixFeedback) {
		threads, err = q.Threads(ctx, t)
	}
	return NewFixPlan(s, runs, threads, q.ledger.Project(t).Gates), err
}

// NewFixPlan applies the rules to a task's runs and threads.
func NewFixPlan(s lifecycle.TaskView, runs []task.Run, threads []task.ThreadView, gates []string) FixPlan {
	plan := FixPlan{Reviews: lifecycle.ReviewTexts(threads), Reports: map[lifecycle.Fix][]task.Run{}, Gates: gates}
	for _, fix := range s.Fixes() {
		plan.Reports[fix] = s.Reports(runs, fix)
	}
	if len(threads) == 0 {
		return plan
	}
	chosen, _ := s.ToAddress(threads, nil) // with none, the user may yet tick one
	for _, thread := range chosen {
		plan.Chosen = append(plan.Chosen, thread.Short)
	}
	for _, thread := range threads {
		if (!thread.Resolved || thread.NeedsAnswer) && (thread.Kind == task.InlineThread || thread.Kind == task.PlainComment) {
			plan.Threads = append(plan.Threads, thread)
		}
	}
	return plan
}
