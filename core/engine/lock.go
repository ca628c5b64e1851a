package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/storage"
	"pablo/core/task"
)

// locked runs work on the task as it is once its lock is held.
func (o *operation) locked(ctx context.Context, id task.ID, work func(task.Task) (task.Task, error)) (task.Task, error) {
	unlock, err := o.Locks.Lock(ctx, storage.TaskLock(id))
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

func (o *operation) ifFree(name storage.LockName, work func() error) error {
	unlock, err := o.Locks.TryLock(name)
	if errors.Is(err, storage.ErrLocked) {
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
func (o *operation) takeTurnAt(name storage.LockName) (unlock func(), _ error) {
	unlock, err := o.Locks.TryLock(name)
	if locked, is := errors.AsType[*storage.LockedError](err); is && locked.Holder.Suspended {
		return o.takeTurnAt(storage.LockName(fmt.Sprintf("%s-%d", name, locked.Holder.PID)))
	}
	return unlock, err
}

// suspensions says which processes are suspended in the middle of what.
func suspensions(holders []storage.Holder) []string {
	var lines []string
	for _, holder := range holders {
		if line := holder.String(); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
