package sample

import (
	"pablo/core/recap"
	"pablo/core/task"
)

// Digest tells of the closed tasks, as merged.
func (w *World) Digest(_ task.Project, since recap.Since) (recap.Digest, error) {
	digest := recap.Digest{Period: recap.Period{Since: since(w.Rest.Now), Until: w.Rest.Now}}
	for _, t := range w.Tasks {
		if !t.Open() {
			digest.Merged = append(digest.Merged, recap.Entry{Title: t.Title})
		}
	}
	return digest, nil
}

// Stats counts each task's time in its present state.
func (w *World) Stats(_ task.Project, since recap.Since) (recap.Stats, error) {
	var records []recap.Record
	for _, t := range w.Tasks {
		record := recap.Record{History: []task.Transition{{At: t.Since, To: t.State}}}
		record.Task = t
		records = append(records, record)
	}
	return recap.NewStats(records, nil, recap.Period{Since: since(w.Rest.Now), Until: w.Rest.Now}), nil
}
