package query

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"reflect"
	"time"

	"pablo/core/board"
	"pablo/core/storage"
	"pablo/core/task"
)

// summaryLasts outlasts two of the timer's polls.
const summaryLasts = 12 * time.Minute

// Status is what a status bar shows.
type Status struct {
	Conditions
	board.Summary
}

// Status is the snapshot in brief.
func (s Snapshot) Status() Status { return Status{s.Conditions, s.Board.Summary()} }

// summary is the part of a Status that takes reading every task.
type summary struct {
	board.Summary
	SyncFailures []string
}

// Status reads the board in brief. While a stored summary holds, its cost does not grow with the number of tasks.
func (q *Queries) Status(project task.Project) (Status, error) {
	return current(q, func(r storage.Reader) (Status, error) {
		shared, sharedErr := r.Shared()
		stored, storedErr := r.Summary()
		var found summary
		if project != "" || errors.Join(sharedErr, storedErr) != nil || !q.holds(stored, shared, summaryLasts) || json.Unmarshal(stored.Body, &found) != nil {
			snapshot, err := q.snapshot(r, Filter{Project: project})
			return snapshot.Status(), err
		}
		active, err := r.ActiveRuns()
		return Status{q.conditions(shared, active, found.SyncFailures), found.Summary}, err
	})
}

// Summarise works out the summary to store, if the last is gone or old. It gives none if the
// mere passing of time would change it while it lasts, as when a review is about to be overdue.
func (q *Queries) Summarise(r storage.Reader) (_ task.StoredSummary, worthStoring bool, _ error) {
	shared, sharedErr := r.Shared()
	stored, storedErr := r.Summary()
	if err := errors.Join(sharedErr, storedErr); err != nil || q.holds(stored, shared, summaryLasts/2) {
		return stored, false, err
	}
	tasks, err := r.PeekTasks()
	if err != nil {
		return stored, false, err
	}
	now, inputs := q.ledger.Now(), q.inputs(shared)
	at := func(moment time.Time) summary {
		return summary{q.board(tasks, shared, Filter{}, moment).Summary(), q.syncFailures(tasks, shared)}
	}
	found := at(now)
	body, err := json.Marshal(found)
	return task.StoredSummary{Inputs: inputs, Made: now, Body: body}, err == nil && reflect.DeepEqual(found, at(now.Add(summaryLasts))), err
}

func (q *Queries) holds(stored task.StoredSummary, shared task.Shared, within time.Duration) bool {
	age := q.ledger.Now().Sub(stored.Made)
	return age >= 0 && age < within && stored.Inputs == q.inputs(shared)
}

// inputs hashes all that a summary depends on, besides the tasks and the time.
func (q *Queries) inputs(shared task.Shared) uint64 {
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%+v %v %v %v %v", summary{}, q.ledger.Settings.Unknown, q.ledger.Settings.Defaults.Rules, q.ledger.Sessions(), shared.Reviews.Waiting)
	for _, project := range q.ledger.Settings.Projects {
		fmt.Fprintln(hash, project.Name, project.Rules, project.Sync.Every, shared.Syncs[project.Name].Error)
	}
	return hash.Sum64()
}
