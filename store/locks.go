package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"pablo/core/storage"
)

// Locks are files in the state folder, locked with flock. A file lasts only while it is held, since
// every task and run has a lock of its own.
type Locks struct {
	dir    string
	mu     sync.Mutex
	wanted map[storage.LockName]*wantedLock
	// Waiting, if set, is told of a wait that is long enough for a person to notice.
	Waiting func(storage.Holder)
}

const (
	lockSuffix = ".lock"
	noticeable = time.Second
)

// wantedLock is shared by the goroutines that are trying to take it.
type wantedLock struct {
	*fileLock
	takers int
}

var _ storage.Locks = (*Locks)(nil)

// NewLocks touches nothing on disk until a lock is taken.
func NewLocks(stateDir string) *Locks {
	return &Locks{dir: filepath.Join(stateDir, "locks"), wanted: map[storage.LockName]*wantedLock{}}
}

// Lock waits for the lock until ctx is done.
func (l *Locks) Lock(ctx context.Context, name storage.LockName) (unlock func(), err error) {
	return l.take(name, func(lock *fileLock) (*os.File, error) {
		if l.Waiting != nil {
			defer time.AfterFunc(noticeable, func() { l.Waiting(holderOf(lock.path)) }).Stop()
		}
		return lock.wait(ctx)
	})
}

// TryLock returns a *storage.LockedError rather than wait.
func (l *Locks) TryLock(name storage.LockName) (unlock func(), err error) {
	return l.take(name, (*fileLock).try)
}

func (l *Locks) take(name storage.LockName, how func(*fileLock) (*os.File, error)) (unlock func(), _ error) {
	lock := l.count(name, +1)
	defer l.count(name, -1)
	file, err := how(lock)
	switch {
	case errors.Is(err, storage.ErrLocked):
		return nil, &storage.LockedError{Holder: holderOf(lock.path)}
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("gave up waiting (%w): %s", err, holderOf(lock.path))
	case err != nil:
		return nil, fmt.Errorf("take the lock %s: %w", name, err)
	}
	writeHolder(file)
	return sync.OnceFunc(func() {
		_ = os.Remove(lock.path) // one that stays does no harm
		release(file)
	}), nil
}

func (l *Locks) count(name storage.LockName, takers int) *fileLock {
	l.mu.Lock()
	defer l.mu.Unlock()
	lock := l.wanted[name]
	if lock == nil {
		lock = &wantedLock{fileLock: newFileLock(filepath.Join(l.dir, string(name)+lockSuffix))}
		l.wanted[name] = lock
	}
	lock.takers += takers
	if lock.takers == 0 {
		delete(l.wanted, name)
	}
	return lock.fileLock
}
