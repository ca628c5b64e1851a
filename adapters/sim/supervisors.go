package sim

import (
	"context"
	"errors"
	"os"
	"sync"

	"pablo/adapters/machine/proc"
	"pablo/core/machine"
	"pablo/core/task"
)

// Supervisors runs each supervisor as a goroutine, in place of a process.
type Supervisors struct {
	supervise func(context.Context, task.RunID) error

	mu       sync.Mutex
	ended    *sync.Cond
	running  map[*supervisor]bool
	failures error
	closed   bool
}

type supervisor struct {
	run    task.RunID
	cancel context.CancelFunc
}

var (
	_ machine.Launcher  = (*Supervisors)(nil)
	_ machine.Processes = (*Supervisors)(nil)
)

// NewSupervisors takes a function that calls Engine.Supervise.
func NewSupervisors(supervise func(context.Context, task.RunID) error) *Supervisors {
	s := &Supervisors{supervise: supervise, running: map[*supervisor]bool{}}
	s.ended = sync.NewCond(&s.mu)
	return s
}

// Launch starts a supervisor that outlives the context.
func (s *Supervisors) Launch(ctx context.Context, run task.Run) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errors.New("the simulation has ended")
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	launched := &supervisor{run.ID, cancel}
	s.running[launched] = true
	go func() {
		defer cancel()
		err := s.supervise(ctx, run.ID)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.failures = errors.Join(s.failures, err)
		delete(s.running, launched)
		s.ended.Broadcast()
	}()
	return nil
}

// Self is this process's id.
func (*Supervisors) Self() int { return os.Getpid() }

// Interrupt cancels the context of the run's supervisor.
func (s *Supervisors) Interrupt(run task.Run) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for launched := range s.running {
		if launched.run == run.ID {
			launched.cancel()
		}
	}
	return nil
}

// KillTagged ends the real processes that a run can still start, such as a setup command's.
func (*Supervisors) KillTagged(tag string) error { return proc.KillTagged(tag) }

// Wait returns once no supervisor is left, with the errors of those that have ended since the last Wait.
func (s *Supervisors) Wait() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.running) > 0 {
		s.ended.Wait()
	}
	failures := s.failures
	s.failures = nil
	return failures
}

// Close interrupts every supervisor, waits for them, and starts no more.
func (s *Supervisors) Close() {
	s.mu.Lock()
	s.closed = true
	for launched := range s.running {
		launched.cancel()
	}
	s.mu.Unlock()
	_ = s.Wait() // being interrupted is no failure
}
