package opencode

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

const (
	// setUpWithin is ample for OpenCode to set up its database, even if the model then never answers.
	setUpWithin = 20 * time.Second
	retryEvery  = 50 * time.Millisecond
)

// startLock lets the first run of a new or upgraded OpenCode start alone: two that both set up its database can fail.
// Its lock dies with the process, and its file names the installation that is known to be set up.
type startLock struct {
	file         *os.File
	installation string
	timer        *time.Timer
	once         sync.Once
}

func (h Harness) lockFirstStart(ctx context.Context, programPath string, db database) (*startLock, error) {
	name := filepath.Join(h.stateDir, "first-run.lock")
	if db.dir != "" {
		name = db.dir + ".lock" // beside it, where no agent can write
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return nil, fmt.Errorf("preparing to start OpenCode: %w", err)
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("preparing to start OpenCode: %w", err)
	}
	if err := lock(ctx, file); err != nil {
		file.Close()
		return nil, err
	}
	l := &startLock{file: file, installation: installation(programPath)}
	if known, _ := os.ReadFile(file.Name()); string(known) == l.installation {
		l.once.Do(l.unlock)
	}
	l.timer = time.AfterFunc(setUpWithin, l.markSetUp)
	return l, nil
}

func lock(ctx context.Context, file *os.File) error {
	for {
		// On a file system with no locks, running unguarded is better than not running.
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(retryEvery):
		}
	}
}

// installation changes with the program, and with the place of its database.
func installation(programPath string) string {
	id := fmt.Sprintln(programPath, os.Getenv("HOME"), os.Getenv("XDG_DATA_HOME"), os.Getenv(databaseVariable))
	if info, err := os.Stat(programPath); err == nil {
		id += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
	}
	return id
}

// markSetUp records that the database is set up, and lets other runs in.
func (l *startLock) markSetUp() {
	l.once.Do(func() {
		_ = os.WriteFile(l.file.Name(), []byte(l.installation), 0o600) // failing that, the next run starts alone too
		l.unlock()
	})
}

// release lets the next run in, to try again if this one never got that far.
func (l *startLock) release() {
	l.timer.Stop()
	l.once.Do(l.unlock)
}

func (l *startLock) unlock() { l.file.Close() }
