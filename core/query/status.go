package query

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"reflect"
	"time"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/lists"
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
	Share        share
}

// summaries has the whole board's under no name. Only that one has Ranked, which is their bulk.
type summaries map[task.Project]summary

// Status reads the board in brief. While a stored summary holds, its cost does not grow with the number of tasks.
func (q *Queries) Status(project task.Project) (Status, error) {
	return current(q, func(r storage.Reader) (Status, error) {
		shared, sharedErr := r.Shared()
		stored, storedErr := r.Summary()
		var all summaries
		holds := errors.Join(sharedErr, storedErr) == nil && q.holds(stored, shared, summaryLasts) && json.Unmarshal(stored.Body, &all) == nil
		found, has := all[project]
		if !holds || !has {
			snapshot, err := q.snapshot(r, Filter{Project: project})
			return snapshot.Status(), err
		}
		found.Ranked = lists.Filter(all[""].Ranked, func(card board.Brief) bool { return found.Share.has(card.ID) })
		active, err := r.ActiveRuns()
		shared, active = found.Share.narrow(shared, active)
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
	of := func(project task.Project, moment time.Time) summary {
		share := shareOf(project, tasks)
		own, _ := share.narrow(shared, nil)
		return summary{q.board(tasks, own, Filter{Project: project}, moment).Summary(), q.syncFailures(tasks, own), share}
	}
	all := summaries{"": of("", now)}
	if !reflect.DeepEqual(all[""], of("", now.Add(summaryLasts))) {
		return stored, false, nil
	}
	for _, project := range q.ledger.Settings.Projects {
		own := of(project.Name, now)
		own.Ranked = nil
		all[project.Name] = own
	}
	body, err := json.Marshal(all)
	return task.StoredSummary{Inputs: inputs, Made: now, Body: body}, err == nil, err
}

func (q *Queries) holds(stored task.StoredSummary, shared task.Shared, within time.Duration) bool {
	age := q.ledger.Now().Sub(stored.Made)
	return age >= 0 && age < within && stored.Inputs == q.inputs(shared)
}

// inputs hashes all that a summary depends on, besides the tasks and the time.
func (q *Queries) inputs(shared task.Shared) uint64 {
	hash := fnv.New64a()
	rules := func(project task.Project) lifecycle.Rules { return q.ledger.Project(task.Task{Project: project}).Rules }
	fmt.Fprintf(hash, "%+v %v %v %v %v", summary{}, q.ledger.Settings.Unknown, rules(""), q.ledger.Sessions(), shared.Reviews.Waiting)
	for _, project := range q.ledger.Settings.Projects {
		fmt.Fprintln(hash, project.Name, rules(project.Name), project.Sync.Every, shared.Syncs[project.Name].Error, shared.Reviews.Upstreams[project.Name].Repo)
	}
	return hash.Sum64()
}
