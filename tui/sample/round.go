package sample

import (
	"slices"

	"pablo/core/task"
)

// Round is the morning once an agent has addressed the review, and its replies wait to be sent.
func Round() *World {
	w := Morning()
	w.Written.Threads = w.Written.Threads[:2]
	w.Written.Threads[1] = thread(2, 71, task.Account{Login: "reviewer-a"}, "Should the page size be a setting?")
	w.Written.Threads[1].Code = " \tconst size = 50"
	t := w.Task(Criticised)
	for i, view := range w.view(*t).Threads(w.Written, nil) {
		draft := view.Reply([]string{"It now pages by the last order's id.", "No caller needs another size, so I left it."}[i], i == 0)
		draft.By, draft.Thread, draft.Commit = task.Builder, view.ID, "9be04f1"
		w.Drafts = append(w.Drafts, draft)
	}
	addressed := run(3, Criticised, "address", 1, 0.07, "Paged by a cursor.")
	w.AllRuns = append(slices.Clip(w.AllRuns[:2]), addressed)
	t.LastRun, t.Unsent.Drafts, t.Since = &addressed.RunSummary, len(w.Drafts), ago(9)
	t.PR.Reviews = []task.Review{{ID: "2", Author: task.Account{Login: "reviewer-a"}, State: task.ReviewChangesRequested, At: ago(9)}}
	return w
}
