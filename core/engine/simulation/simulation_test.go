package simulation

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"pablo/core/storage"
	"pablo/core/task"
	"pablo/store"
)

var (
	seeds  = flag.Uint64("seeds", 200, "how many seeds to simulate")
	skip   = flag.Uint64("skip", 0, "how many of the seeds have been simulated already")
	replay = flag.Uint64("seed", 0, "simulate only this seed, and print its whole trace")
	only   = flag.String("focus", "", "leave out the seeds whose focus is not in this list: states, speaking, merging, sync, agents")
)

const (
	// onDiskEvery is the share of seeds that use the real store.
	onDiskEvery = 1000
	firstOnDisk = 200
	shortSeeds  = 20
	linesShown  = 60
	tracesShown = 5
	// mostSeeds bounds a search for something that must happen.
	mostSeeds = 1000
)

func TestMain(m *testing.M) {
	// A seed keeps little and discards much, so the collector's default would slow it down.
	debug.SetGCPercent(800)
	runtime.MemProfileRate = 0 // unless -memprofilerate is given
	flag.Parse()
	if testing.Short() {
		*seeds = min(*seeds, shortSeeds)
	}
	m.Run()
}

func simulate(t *testing.T, seed uint64, records storage.Store) (w *world) {
	synctest.Test(t, func(*testing.T) {
		w = newWorld(seed, records)
		w.play()
	})
	return w
}

func storeFor(t *testing.T, seed uint64) storage.Store {
	if seed%onDiskEvery == firstOnDisk {
		return store.New(t.TempDir())
	}
	return newMemoryStore()
}

// eachSeed plays the seeds that the flags ask for on all processors, and lists every one that fails.
func eachSeed(t *testing.T, play func(*testing.T, uint64) *world) {
	name, last := t.Name(), *seeds
	var seed, failures atomic.Uint64
	seed.Store(*skip)
	if *replay != 0 {
		seed.Store(*replay - 1)
		last = *replay
	}
	for worker := range runtime.GOMAXPROCS(0) {
		t.Run(fmt.Sprint("worker ", worker), func(t *testing.T) {
			t.Parallel()
			for n := seed.Add(1); n <= last; n = seed.Add(1) {
				if *only != "" && !strings.Contains(*only, string(newWorld(n, nil).team.focus)) {
					continue
				}
				w := play(t, n)
				switch {
				case *replay != 0:
					t.Log(w.traceEnd(math.MaxInt))
				case w.broken != nil && failures.Add(1) <= tracesShown:
					t.Log(w.traceEnd(linesShown))
				}
				if w.broken != nil {
					t.Errorf("seed %d breaks %q: %s\nreplay it with: go test ./core/engine/simulation -run '%s$' -v -seed %[1]d", n, w.broken.promise, w.broken.how, name)
				}
			}
		})
	}
}

func TestSeeds(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(t *testing.T, seed uint64) *world { return simulate(t, seed, storeFor(t, seed)) })
}

func sameTrace(t *testing.T, seed uint64, first, second storage.Store) {
	t.Helper()
	lines := func(records storage.Store) []string {
		return strings.Split(simulate(t, seed, records).traceEnd(math.MaxInt), "\n")
	}
	if diff := cmp.Diff(lines(first), lines(second)); diff != "" {
		t.Fatalf("seed %d has two traces:\n%s", seed, diff)
	}
}

func TestASeedAlwaysGivesTheSameTrace(t *testing.T) {
	t.Parallel()
	for seed := range min(15, *seeds/10) {
		sameTrace(t, seed+1, newMemoryStore(), newMemoryStore())
	}
}

func TestTheStoreInMemoryGivesTheTraceOfTheRealOne(t *testing.T) {
	if testing.Short() {
		t.Skip("the real store is slow")
	}
	t.Parallel()
	for seed := range uint64(2) {
		sameTrace(t, seed+1, store.New(t.TempDir()), newMemoryStore())
	}
}

// A simulation that never left in-progress would break no promise either.
func TestSeedsTakeEveryWayThroughTheTableAndMeetEveryFault(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes all the seeds")
	}
	t.Parallel()
	unmet := []string{
		"CRASHES", "FAILS", "NO REPLY", "RATE LIMITED", "DISK FULL", "CLOCK", "HANGS", "does not get the lock", "is interrupted", "is stopped",
		"for review by hand", "into a draft by hand", "again for the same evidence", "you allowed it", "notes: kept", "saved the work", "notes: removed",
		"arrives LATE", "at an earlier try", "notes: resolved", "notes: commented at", "since you looked",
		"the user MERGES", "EJECTED", "may have merged all the same", "READY TO MERGE",
		"REWRITTEN", "with the conflicts resolved", "only its own commits", "before its last sync", "that push wins", "never rewrites it",
		"to the work of build", "to the work of fix", "waits on branch", "has a question", "it HEARS", "STEERED",
	}
	for from, destinations := range map[task.State][]task.State{
		task.Draft: {task.CIRed, task.ReadyToReview}, task.CIRed: {task.ReadyToReview}, task.ReadyToReview: {task.WaitingReview},
		task.WaitingReview: {task.CIRed, task.RequestChanges, task.NeedsTesting}, task.NeedsTesting: {task.TestingFailed, task.Closed},
	} {
		for _, to := range destinations {
			unmet = append(unmet, fmt.Sprintf("%s → %s, by poller", from, to))
		}
	}
	meetAll(t, unmet, func(seed uint64) *world { return simulate(t, seed, newMemoryStore()) })
}

// meetAll plays seeds until their traces have had all the words.
func meetAll(t *testing.T, unmet []string, play func(uint64) *world) {
	t.Helper()
	for seed := uint64(1); seed <= mostSeeds && len(unmet) > 0; seed++ {
		trace := play(seed).traceEnd(math.MaxInt)
		unmet = slices.DeleteFunc(unmet, func(words string) bool { return strings.Contains(trace, words) })
	}
	if len(unmet) > 0 {
		t.Errorf("no trace has %q", unmet)
	}
}
