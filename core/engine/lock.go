package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/task"
)

const (
	pollLock LockName = "poll"
	// startLock is for choosing a name or recording a task. Nothing slow happens under it.
	startLock LockName = "start"
)

func taskLock(id task.ID) LockName   { return LockName(fmt.Sprintf("task-%d", id)) }
func runLock(id task.RunID) LockName { return LockName(fmt.Sprintf("run-%d", id)) }

// startLockOn is for one thing that is being started: an issue, or a branch of a clone.
func startLockOn(what ...any) LockName {
	return LockName(fmt.Sprintf("%s-%.8x", startLock, sha256.Sum256(fmt.Appendf(nil, "%q", what))))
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

// locked runs work on the task as it is once its lock is held.
func (o *operation) locked(ctx context.Context, id task.ID, work func(task.Task) (task.Task, error)) (task.Task, error) {
	unlock, err := o.Locks.Lock(ctx, taskLock(id))
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	t, err := o.task(id)
	if err != nil {
		return t, err
	}
	return work(t)
}

func (o *operation) ifFree(name LockName, work func() error) error {
	unlock, err := o.Locks.TryLock(name)
	if errors.Is(err, ErrLocked) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

// takeTurnAt is TryLock for work that is done for all tasks, and so must not wait for a suspended process.
// Those who go past one exclude each other by a lock that is named after it.
func (o *operation) takeTurnAt(name LockName) (unlock func(), _ error) {
	unlock, err := o.Locks.TryLock(name)
	if locked, is := errors.AsType[*LockedError](err); is && locked.Holder.Suspended {
		return o.takeTurnAt(LockName(fmt.Sprintf("%s-%d", name, locked.Holder.PID)))
	}
	return unlock, err
}

// isPolling reports whether the lock is a poller's.
func (h Holder) isPolling() bool { return strings.HasPrefix(string(h.Lock), string(pollLock)) }

// suspensions says which processes are suspended in the middle of what.
func suspensions(holders []Holder) []string {
	var lines []string
	for _, holder := range holders {
		if line := holder.String(); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
