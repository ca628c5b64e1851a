package store

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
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
