package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pablo/core/storage"
)

func TestALockLeavesNothingAndStillHasOneHolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var holders, overlaps atomic.Int32
	var takers sync.WaitGroup
	for range 8 {
		takers.Go(func() {
			locks := NewLocks(dir) // as another process would
			for range 200 {
				unlock, err := locks.Lock(t.Context(), "run-1")
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) > 1 {
					overlaps.Add(1)
				}
				_, _ = os.ReadDir(dir) // a call that lets the others run
				holders.Add(-1)
				unlock()
			}
			if len(locks.wanted) > 0 {
				t.Errorf("still remembered: %v", locks.wanted)
			}
		})
	}
	takers.Wait()
	same(t, overlaps.Load(), 0)
	left, _ := filepath.Glob(filepath.Join(dir, "locks", "*"))
	same(t, left, nil)
}

func TestALockSaysWhoHasIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	unlock, err := NewLocks(dir).TryLock("task-3")
	same(t, err, nil)
	defer unlock()
	want := storage.Holder{Lock: "task-3", PID: os.Getpid()}

	locks := NewLocks(dir)
	_, err = locks.TryLock("task-3")
	same(t, err, error(&storage.LockedError{Holder: want}))
	same(t, locks.Suspended(), nil)

	ctx, giveUp := context.WithCancel(t.Context())
	locks.Waiting = func(holder storage.Holder) { same(t, holder, want); giveUp() }
	_, err = locks.Lock(ctx, "task-3")
	if err == nil || !strings.Contains(err.Error(), want.String()) {
		t.Errorf("after giving up: %v", err)
	}
}

func TestAWaitThatWasGivenUpMakesNoFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	unlock, err := NewLocks(dir).TryLock("task-3")
	same(t, err, nil)

	lock := newFileLock(filepath.Join(dir, "locks", "task-3"+lockSuffix))
	ctx, giveUp := context.WithCancel(t.Context())
	go func() {
		for len(lock.waiter) == 0 {
			runtime.Gosched()
		}
		giveUp()
	}()
	_, err = lock.wait(ctx)
	same(t, errors.Is(err, context.Canceled), true)

	unlock()
	lock.waiter <- struct{}{} // once the abandoned wait has ended
	left, _ := filepath.Glob(filepath.Join(dir, "locks", "*"))
	same(t, left, nil)
}
