// Package storage declares the store and the locks that all pablo processes share.
package storage

import (
	"errors"
	"fmt"

	"pablo/core/fault"
	"pablo/core/task"
)

// Store is shared by every pablo process. Transactions do not nest, and no subprocess runs inside one.
type Store interface {
	// View reads. A store that does not exist yet reads as empty and is not created.
	View(read func(Reader) error) error
	// Update commits all of write's changes or none. If nothing was changed, nothing is committed.
	Update(write func(Writer) error) error
	// Version differs after every commit, by any process.
	Version() (uint64, error)
}

// Reader reads within a transaction. Lists are oldest first.
type Reader interface {
	// Tasks lists those that are not archived. Its cost does not grow with the archive or the history.
	Tasks() ([]task.Task, error)
	// PeekTasks is Tasks for one who only looks. Other readers share the list, so nothing in it may be changed.
	PeekTasks() ([]task.Task, error)
	// TaskCount is the length of that list, and costs next to nothing.
	TaskCount() (int, error)
	Archived() ([]task.Task, error)
	// Task finds one, archived or not, or returns ErrNotFound.
	Task(id task.ID) (task.Task, error)
	History(id task.ID) ([]task.Transition, error)
	Notes(id task.ID) ([]task.Note, error)
	// Discussion is what was last read on a task's pull request. It is nil if nothing was, or the task is archived.
	Discussion(id task.ID) (*task.Discussion, error)
	Drafts(id task.ID) ([]task.DraftComment, error)

	// Run finds one or returns ErrNotFound.
	Run(id task.RunID) (task.Run, error)
	// Runs lists the newest limit runs, or all if limit is zero.
	Runs(limit int) ([]task.Run, error)
	RunsOf(id task.ID) ([]task.Run, error)
	// ActiveRuns lists those that have yet to end. Its cost does not grow with those that have.
	ActiveRuns() ([]task.Run, error)

	Shared() (task.Shared, error)
	Inbox() (task.Inbox, error)
	Lessons() ([]task.Lesson, error)
	// Summary is the last that was put, or zero if a task has changed since.
	Summary() (task.StoredSummary, error)
	CheckHistory(project task.Project) (task.CheckHistory, error)
}

// Writer reads and writes within a transaction. Putting a record as it already is changes nothing.
type Writer interface {
	Reader
	NextTaskID() (task.ID, error)
	// PutTask also takes the task out of the archive.
	PutTask(t task.Task) error
	Archive(id task.ID) error
	AddTransition(id task.ID, transition task.Transition) error
	AddNote(id task.ID, note task.Note) error
	PutDiscussion(id task.ID, talk task.Discussion) error
	PutDrafts(id task.ID, drafts []task.DraftComment) error
	NextRunID() (task.RunID, error)
	PutRun(run task.Run) error
	PutShared(shared task.Shared) error
	PutInbox(inbox task.Inbox) error
	PutLessons(lessons []task.Lesson) error
	PutSummary(summary task.StoredSummary) error
	PutCheckHistory(project task.Project, history task.CheckHistory) error
}

// FindTask is Reader.Task, with an error that a user can act on.
func FindTask(r Reader, id task.ID) (task.Task, error) {
	t, err := r.Task(id)
	if errors.Is(err, fault.ErrNotFound) {
		err = fmt.Errorf("there is no task %d; `pablo tasks --all` lists them", id)
	}
	return t, err
}

// AllTasks lists the archived tasks, then the others.
func AllTasks(r Reader) ([]task.Task, error) {
	live, err := r.Tasks()
	if err != nil {
		return nil, err
	}
	archived, err := r.Archived()
	return append(archived, live...), err
}

// FindRun is Reader.Run, with an error that a user can act on.
func FindRun(r Reader, id task.RunID) (task.Run, error) {
	run, err := r.Run(id)
	if errors.Is(err, fault.ErrNotFound) {
		err = fmt.Errorf("there is no run %d; `pablo runs` lists them", id)
	}
	return run, err
}
