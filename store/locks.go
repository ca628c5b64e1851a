package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"pablo/core/engine"
)

// Locks are files in the state folder, locked with flock.
type Locks struct {
	dir   string
	mu    sync.Mutex
	known map[engine.LockName]*fileLock
}

var _ engine.Locks = (*Locks)(nil)

// NewLocks touches nothing on disk until a lock is taken.
func NewLocks(stateDir string) *Locks {
	return &Locks{dir: filepath.Join(stateDir, "locks"), known: map[engine.LockName]*fileLock{}}
}

// Lock waits for the lock until ctx is done.
func (l *Locks) Lock(ctx context.Context, name engine.LockName) (unlock func(), err error) {
	file, err := l.named(name).wait(ctx)
	return unlocker(name, file, err)
}

// TryLock returns engine.ErrLocked rather than wait.
func (l *Locks) TryLock(name engine.LockName) (unlock func(), err error) {
	file, err := l.named(name).try()
	return unlocker(name, file, err)
}

func (l *Locks) named(name engine.LockName) *fileLock {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.known[name] == nil {
		l.known[name] = newFileLock(filepath.Join(l.dir, string(name)+".lock"))
	}
	return l.known[name]
}

func unlocker(name engine.LockName, file *os.File, err error) (func(), error) {
	if err != nil {
		return nil, fmt.Errorf("take the lock %s: %w", name, err)
	}
	return sync.OnceFunc(func() { release(file) }), nil
}
