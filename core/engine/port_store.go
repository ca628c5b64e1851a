package engine

import (
	"context"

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
	Archived() ([]task.Task, error)
	// Task finds one, archived or not, or returns ErrNotFound.
	Task(id task.ID) (task.Task, error)
	History(id task.ID) ([]task.Transition, error)
	Notes(id task.ID) ([]task.Note, error)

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
	NextRunID() (task.RunID, error)
	PutRun(run task.Run) error
	PutShared(shared task.Shared) error
	PutInbox(inbox task.Inbox) error
	PutLessons(lessons []task.Lesson) error
}

// LockName names a lock. It is safe to use as a file name.
type LockName string

// Locks exclude other processes and other goroutines alike, and die with their holder.
type Locks interface {
	// Lock waits for the lock until ctx is done.
	Lock(ctx context.Context, name LockName) (unlock func(), err error)
	// TryLock returns a *LockedError rather than wait.
	TryLock(name LockName) (unlock func(), err error)
	// Suspended lists the locks whose holders are suspended. Asking is cheap.
	Suspended() []Holder
}
