package query

import (
	"errors"
	"slices"
	"time"

	"pablo/core/fault"
	"pablo/core/lookup"
	"pablo/core/recap"
	"pablo/core/storage"
	"pablo/core/task"
)

// Digest tells what has happened in a project, or with none in all.
func (q *Queries) Digest(project task.Project, since recap.Since) (recap.Digest, error) {
	return current(q, func(r storage.Reader) (recap.Digest, error) {
		period, records, err := q.records(r, project, since)
		shared, sharedErr := r.Shared()
		tasks, tasksErr := r.Tasks()
		requests := lookup.WithoutTask(lookup.Awaited(shared.Reviews, tasks, project), tasks)
		return recap.NewDigest(records, requests, period), errors.Join(err, sharedErr, tasksErr)
	})
}

// Stats adds up what has happened in a project, or with none in all.
func (q *Queries) Stats(project task.Project, since recap.Since) (recap.Stats, error) {
	return current(q, func(r storage.Reader) (recap.Stats, error) {
		period, records, err := q.records(r, project, since)
		var runs []task.Run
		for _, record := range records {
			own, runsErr := r.RunsOf(record.ID)
			runs, err = append(runs, own...), errors.Join(err, runsErr)
		}
		return recap.NewStats(records, runs, period), err
	})
}

// records reads the history of only those tasks that may have something to tell.
func (q *Queries) records(r storage.Reader, project task.Project, since recap.Since) (recap.Period, []recap.Record, error) {
	now := q.ledger.Now()
	period := recap.Period{Since: since(now), Until: now}
	if period.Since.After(now) {
		return period, nil, fault.Usagef("--since is %s, which is still to come", period.Since.Format(time.DateOnly))
	}
	live, liveErr := r.Tasks()
	archived, err := r.Archived()
	err = errors.Join(liveErr, err)
	var records []recap.Record
	cardOf := q.cardsAmong(live, q.ledger.Now())
	for _, t := range append(slices.DeleteFunc(archived, func(t task.Task) bool { return !period.Concerns(t) }), live...) {
		if project == "" || t.Project == project {
			history, historyErr := r.History(t.ID)
			notes, notesErr := r.Notes(t.ID)
			records, err = append(records, recap.Record{Card: cardOf(t), History: history, Notes: notes}), errors.Join(err, historyErr, notesErr)
		}
	}
	return period, records, err
}
