package storage

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"pablo/core/task"
)

// ErrLocked is for a lock that someone else holds.
var ErrLocked = errors.New("locked")

const (
	// PollLock is held by the one process that polls.
	PollLock LockName = "poll"
	// StartLock is for choosing a name or recording a task. Nothing slow happens under it.
	StartLock LockName = "start"
)

// TaskLock is held by whoever works on a task's effects, branch or worktree.
func TaskLock(id task.ID) LockName { return LockName(fmt.Sprintf("task-%d", id)) }

// ChecksLock is held by whoever reads the logs of a task's failed checks.
func ChecksLock(id task.ID) LockName { return LockName(fmt.Sprintf("checks-%d", id)) }

// AlertLock is held by a poller that waits to send the alert for a task's red check.
func AlertLock(id task.ID) LockName { return LockName(fmt.Sprintf("alert-%d", id)) }

// RunLock is held by a run's supervisor.
func RunLock(id task.RunID) LockName { return LockName(fmt.Sprintf("run-%d", id)) }

// StartLockOn is for one thing that is being started: an issue, or a branch of a clone.
func StartLockOn(what ...any) LockName {
	return LockName(fmt.Sprintf("%s-%.8x", StartLock, sha256.Sum256(fmt.Appendf(nil, "%q", what))))
}

// Holder is the process that has a lock.
type Holder struct {
	Lock LockName
	// PID is zero if it is not known.
	PID int
	// Suspended is set while it is stopped, as by Ctrl-Z.
	Suspended bool
}

// String says who has what, and how to get a suspended process out of the way.
func (h Holder) String() string {
	who := "another pablo"
	if h.PID != 0 {
		who = fmt.Sprintf("pablo process %d", h.PID)
	}
	doing := "has the lock " + string(h.Lock)
	switch kind, id, _ := strings.Cut(string(h.Lock), "-"); kind {
	case "task", "run":
		doing = fmt.Sprintf("is at work on %s %s", kind, id)
	case "checks", "alert":
		doing = "is reading the logs of task " + id
	case "poll":
		doing = "is polling"
	case "start":
		doing = "is starting a task"
	case "sync":
		doing = "is syncing"
	case "store":
		doing = "has the store open"
	}
	if h.Suspended {
		return fmt.Sprintf("%s %s, but is suspended; resume it with `fg` or `kill -CONT %d`, or end it", who, doing, h.PID)
	}
	return who + " " + doing
}

// LockedError is ErrLocked with the holder.
type LockedError struct{ Holder Holder }

func (e *LockedError) Error() string { return e.Holder.String() }

func (e *LockedError) Unwrap() error { return ErrLocked }

// IsPolling reports whether the lock is a poller's.
func (h Holder) IsPolling() bool { return strings.HasPrefix(string(h.Lock), string(PollLock)) }

// SyncLock is held by the one process that runs the scheduled syncs.
const SyncLock LockName = "sync"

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
