package ledger

import (
	"context"
	"errors"
	"fmt"

	"pablo/core/storage"
	"pablo/core/task"
)

// Locked runs work on the task as it is once its lock is held.
func (l *Ledger) Locked(ctx context.Context, id task.ID, work func(task.Task) (task.Task, error)) (task.Task, error) {
	unlock, err := l.Locks.Lock(ctx, storage.TaskLock(id))
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	t, err := l.Task(id)
	if err != nil {
		return t, err
	}
	return work(t)
}

// IfFree does the work under a lock, or not at all if someone else has that.
func (l *Ledger) IfFree(name storage.LockName, work func() error) error {
	unlock, err := l.Locks.TryLock(name)
	if errors.Is(err, storage.ErrLocked) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

// TakeTurnAt is TryLock for work that is done for all tasks, and so must not wait for a suspended process.
// Those who go past one exclude each other by a lock that is named after it.
func (l *Ledger) TakeTurnAt(name storage.LockName) (unlock func(), _ error) {
	unlock, err := l.Locks.TryLock(name)
	if locked, is := errors.AsType[*storage.LockedError](err); is && locked.Holder.Suspended {
		return l.TakeTurnAt(storage.LockName(fmt.Sprintf("%s-%d", name, locked.Holder.PID)))
	}
	return unlock, err
}
