// Package store keeps pablo's records in one bbolt file, which every process opens for one transaction at a time.
//
// Beside pablo.db lie the gate, a lock that every transaction passes first; a rolling backup;
// and any file that was found damaged and set aside.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"pablo/core/storage"
)

// gateWait is far longer than any transaction, so only a process that is stuck or suspended exhausts it.
const gateWait = 20 * time.Second

// Store is safe for concurrent use, and holds nothing open between transactions.
type Store struct {
	path, backup string
	// gate is exclusive for readers too: sharing it starves writers, and bbolt's own lock is polled and unfair.
	gate     *fileLock
	gateWait time.Duration
	now      func() time.Time
	// unrepaired keeps a damaged file from being opened again, which can leak a memory map each time.
	unrepaired atomic.Pointer[damagedFile]
	settled    atomic.Pointer[cachedVersion]
	cache      taskCache
}

var _ storage.Store = (*Store)(nil)

// New touches nothing on disk.
func New(stateDir string) *Store {
	path := filepath.Join(stateDir, "pablo.db")
	return &Store{path: path, backup: path + ".backup", gate: newFileLock(path + ".gate"), gateWait: gateWait, now: time.Now}
}

// Path is the store's file, which may not exist yet.
func (s *Store) Path() string { return s.path }

// View reads. A store that does not exist yet reads as empty and is not created.
func (s *Store) View(read func(storage.Reader) error) error {
	return s.view(func(t *transaction) error { return read(reader{t, &s.cache}) })
}

func (s *Store) view(read func(*transaction) error) error {
	if s.neverCreated() {
		return read(&transaction{})
	}
	gate, err := s.lockGate()
	if err != nil {
		return err
	}
	defer release(gate)
	return s.transact(gate, reading, read)
}

// Update commits all of write's changes or none. If nothing was changed, nothing is committed.
func (s *Store) Update(write func(storage.Writer) error) error {
	gate, err := s.lockGate()
	if err != nil {
		return err
	}
	defer release(gate)
	if s.neverCreated() {
		if err := s.create(); err != nil {
			return fmt.Errorf("create %s: %w", s.path, err)
		}
	}
	return s.transact(gate, writing, func(t *transaction) error {
		w, err := newWriter(reader{t, &s.cache}, countersIn(gate))
		if err != nil {
			return err
		}
		if err := write(w); err != nil || !t.changed {
			return err
		}
		if err := w.expireNotice(s.now()); err != nil {
			return err
		}
		if err := w.commit(); err != nil {
			return err
		}
		w.counters.copyTo(gate)
		s.backUp(t, w.milestone)
		return nil
	})
}

// neverCreated tells a store that does not exist yet from one that has gone missing.
func (s *Store) neverCreated() bool { return absent(s.path) && absent(s.backup) }

func absent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (s *Store) lockGate() (gate *os.File, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), s.gateWait)
	defer cancel()
	gate, err = s.gate.wait(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		// The gate's file holds no process id as other locks do, since every read would then be a write.
		if pid := lockedBy(s.gate.path); pid != 0 {
			return nil, fmt.Errorf("the store has been busy for %s: %s", s.gateWait, storage.Holder{Lock: "store", PID: pid, Suspended: suspended(pid)})
		}
		return nil, fmt.Errorf("the store has been busy for %s: another pablo is stuck or suspended; resume or end it (`lsof %s` finds it)",
			s.gateWait, s.gate.path)
	}
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	return gate, nil
}

// transact runs use on the open file. If the file proves damaged, it is replaced and the result is a *DamageError.
func (s *Store) transact(gate *os.File, how access, use func(*transaction) error) error {
	found := s.unrepaired.Load().stillIn(s.path)
	if found == nil {
		var err error
		found, err = s.attempt(how, use)
		if found == nil {
			return err
		}
	}
	return s.restore(found, gate)
}

func (s *Store) attempt(how access, use func(*transaction) error) (found, err error) {
	t, err := begin(s.path, how)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return damage("it is missing"), nil
	case isDamage(err):
		return err, nil
	case err != nil:
		return nil, err
	}
	defer t.close()
	err = use(t)
	return t.damage, err
}
