package simulation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing/synctest"

	"pablo/core/engine"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
)

// scheduler stops every process at every port call, and lets one go on at a time.
// It runs in a synctest bubble, whose own time stands still, so the engine's timers fire only when the world lets them.
type scheduler struct {
	processes []*process
	last      *process
	locks     map[storage.LockName]*process
	// turn counts the events of the world.
	turn int

	// mu is for the goroutines that a process starts or a timer wakes, until they reach their next call.
	mu      sync.Mutex
	waiting []*call
}

// role is what a process was started for.
type role string

const (
	polling     role = "poll"
	supervising role = "supervise"
	starting    role = "start"
	adopting    role = "adopt"
	drafting    role = "draft"
	readying    role = "ready"
	parking     role = "park"
	resuming    role = "resume"
	moving      role = "move"
	closing     role = "close"
	approving   role = "approve"
	denying     role = "deny"
	dismissing  role = "dismiss"
	rerunning   role = "rerun"
	merging     role = "merge"
)

// intent is a process's command line.
type intent struct {
	role role
	task task.ID
	run  task.RunID
	// to is the state that the command names or implies.
	to          task.State
	hold, force bool
	auto        bool
	ignore      []lifecycle.BlockerKind
}

// process is one pablo.
type process struct {
	intent
	knowledge
	mandate   mandate
	world     *world
	id        int
	interrupt context.CancelFunc
	dead      bool
	// unbroken is set while its calls do not wait for their turn, as in a transaction.
	unbroken bool
	// stalledUntil is the turn before which it makes no progress.
	stalledUntil int
}

func (p *process) String() string { return fmt.Sprintf("[%d %s]", p.id, p.role) }

func (p *process) stalled() bool { return p.stalledUntil > p.world.turn }

func (p *process) goUnbroken() (end func()) {
	was := p.unbroken
	p.unbroken = true
	return func() { p.unbroken = was }
}

func (p *process) waitingCalls() int {
	return len(where(p.world.waiting, func(c *call) bool { return c.by == p }))
}

// call is a goroutine that waits at a port.
type call struct {
	by   *process
	name string
	// ready is nil for a call that never blocks.
	ready func() bool
	wake  chan struct{}
}

func (w *world) spawn(what intent, work func(context.Context, *engine.Engine) error) {
	ctx, cancel := context.WithCancel(context.Background())
	p := &process{intent: what, knowledge: newKnowledge(w), world: w, id: w.nextSerial(), interrupt: cancel}
	w.processes = append(w.processes, p)
	w.logf("%s begins: %+v", p, what)
	go func() {
		defer cancel()
		defer func() {
			if cause := recover(); cause != nil {
				w.require(false, keepsRunning, "%v, perhaps in a port's method that the simulation lacks\n%s", cause, debug.Stack())
			}
		}()
		growStack(false)
		p.block("exec", nil)
		err := work(ctx, engine.On(p.ports()))
		p.block("exit", nil)
		w.logf("%s exits: %v", p, err)
		w.bury(p)
	}()
}

// growStack makes room at once for what the engine needs. Doubling up to that was a fifth of a seed's cost.
// The room is reserved even if it is not used, and then nothing has to clear it.
//
//go:noinline
func growStack(use bool) {
	if use {
		var room [100 << 10]byte
		runtime.KeepAlive(&room)
	}
}

// enter is the start of every port call.
func (p *process) enter(name string) {
	p.block(name, nil)
	p.world.logf("%s %s", p, name)
}

func (p *process) block(name string, ready func() bool) {
	w, c := p.world, &call{by: p, name: name, ready: ready, wake: make(chan struct{})}
	w.mu.Lock()
	waits := !p.dead && !p.unbroken
	if waits {
		w.waiting = append(w.waiting, c)
	}
	w.mu.Unlock()
	if waits {
		<-c.wake
	}
	if p.dead {
		runtime.Goexit()
	}
}

// step lets one call go ahead, or crashes its process instead, which is also a crash just after its last call.
func (w *world) step() bool {
	synctest.Wait()
	w.mu.Lock()
	slices.SortFunc(w.waiting, func(a, b *call) int { return cmp.Or(a.by.id-b.by.id, cmp.Compare(a.name, b.name)) })
	runnable := where(w.waiting, func(c *call) bool { return !c.by.stalled() && (c.ready == nil || c.ready()) })
	w.mu.Unlock()
	if len(runnable) == 0 || w.broken != nil {
		return false
	}
	if same := where(runnable, func(c *call) bool { return c.by == w.last }); len(same) > 0 && w.chance(700) {
		runnable = same
	}
	next := pick(w, runnable...)
	w.last = next.by
	if w.chance(w.odds.crash) {
		w.logf("%s CRASHES before %s", next.by, next.name)
		w.kill(next.by)
		return true
	}
	w.waiting = slices.DeleteFunc(w.waiting, func(c *call) bool { return c == next })
	close(next.wake)
	synctest.Wait()
	return true
}

// run takes up to so many steps, and reports whether that was enough for all that can be done.
func (w *world) run(steps int) bool {
	for range steps {
		if !w.step() {
			return true
		}
	}
	return false
}

func (w *world) kill(p *process) {
	w.bury(p)
	w.waiting = slices.DeleteFunc(w.waiting, func(c *call) bool {
		if c.by == p {
			close(c.wake)
		}
		return c.by == p
	})
	synctest.Wait()
}

func (w *world) bury(p *process) {
	p.dead = true
	w.processes = slices.DeleteFunc(w.processes, func(other *process) bool { return other == p })
	maps.DeleteFunc(w.locks, func(_ storage.LockName, holder *process) bool { return holder == p })
}

type locks struct{ *process }

func (l locks) Lock(ctx context.Context, name storage.LockName) (func(), error) {
	_, impatient := ctx.Deadline()
	l.block("Lock", func() bool {
		holder := l.world.locks[name]
		return holder == nil || ctx.Err() != nil || impatient && holder.stalled()
	})
	return l.take(name, cmp.Or(ctx.Err(), context.DeadlineExceeded))
}

func (l locks) TryLock(name storage.LockName) (func(), error) {
	l.block("TryLock", nil)
	refusal := &storage.LockedError{}
	if holder := l.world.locks[name]; holder != nil {
		refusal.Holder = storage.Holder{Lock: name, PID: holder.id, Suspended: holder.stalled()}
	}
	return l.take(name, refusal)
}

func (locks) Suspended() []storage.Holder { return nil }

func (l locks) take(name storage.LockName, refusal error) (func(), error) {
	w := l.world
	if w.locks[name] != nil {
		w.logf("%s does not get the lock %s", l.process, name)
		return nil, refusal
	}
	w.logf("%s locks %s", l.process, name)
	w.locks[name] = l.process
	return sync.OnceFunc(func() {
		if !l.dead {
			delete(w.locks, name)
		}
	}), nil
}

func where[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
