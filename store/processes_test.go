package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"pablo/core/expect"
	"pablo/core/storage"
	"pablo/core/task"
)

const tasksPerWriter = 15

// TestMain lets the test binary play another pablo process.
func TestMain(m *testing.M) {
	dir := os.Getenv("STORE_TEST_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	if err := play(os.Args[1], dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func play(role, dir string) error {
	s := New(dir)
	hang := func() error {
		fmt.Println("holding")
		_, err := io.Copy(io.Discard, os.Stdin)
		return err
	}
	switch role {
	case "hang-in-transaction":
		return s.Update(func(w storage.Writer) error {
			return errors.Join(w.PutTask(task.Task{ID: 1, Title: "half done"}), hang())
		})
	case "hang-with-lock":
		unlock, err := NewLocks(dir).TryLock("poll")
		if err != nil {
			return err
		}
		defer unlock()
		return hang()
	}
	for range tasksPerWriter {
		if err := errors.Join(addTasks(s, role), viewTasks(s)); err != nil {
			return err
		}
	}
	return nil
}

func process(t *testing.T, role, dir string) *exec.Cmd {
	self, err := os.Executable()
	expect.OK(t, err)
	cmd := exec.CommandContext(t.Context(), self, role)
	cmd.Env, cmd.Stderr = append(os.Environ(), "STORE_TEST_DIR="+dir), t.Output()
	return cmd
}

func hanging(t *testing.T, role, dir string) (kill func()) {
	cmd := process(t, role, dir)
	_, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	expect.OK(t, errors.Join(inErr, outErr, cmd.Start()))
	_, err := bufio.NewReader(out).ReadString('\n')
	expect.OK(t, err)
	return func() {
		expect.OK(t, cmd.Process.Kill())
		_ = cmd.Wait()
	}
}

func TestProcessesAndGoroutinesLoseNoUpdate(t *testing.T) {
	if testing.Short() {
		t.Skip("many processes are slow")
	}
	t.Parallel()
	const each = 4
	s := newStore(t)
	dir := filepath.Dir(s.path)
	errs := make([]error, 2*each)
	var writers sync.WaitGroup
	for i := range each {
		cmd := process(t, "write", dir)
		writers.Go(func() { errs[i] = cmd.Run() })
		writers.Go(func() {
			for range tasksPerWriter {
				errs[each+i] = errors.Join(errs[each+i], addTasks(s, "goroutine"))
			}
		})
	}
	writers.Wait()
	expect.OK(t, errors.Join(errs...))
	same(t, len(titles(t, s)), 2*each*tasksPerWriter)
	same(t, version(t, s), 2*each*tasksPerWriter)
}

func TestAWriterKilledInItsTransactionLeavesNoTrace(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	expect.OK(t, addTasks(s, "whole"))
	hanging(t, "hang-in-transaction", filepath.Dir(s.path))()
	expect.OK(t, addTasks(s, "next"))
	same(t, titles(t, s), []string{"whole", "next"})
}

func TestALockDiesWithItsProcess(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	locks := NewLocks(dir)
	kill := hanging(t, "hang-with-lock", dir)
	_, err := locks.TryLock("poll")
	same(t, errors.Is(err, storage.ErrLocked), true)

	taken := make(chan error)
	go func() {
		unlock, err := locks.Lock(t.Context(), "poll")
		if err == nil {
			unlock()
		}
		taken <- err
	}()
	kill()
	expect.OK(t, <-taken)
}

func TestLocksExcludeGoroutinesAndCanBeGivenUpOn(t *testing.T) {
	t.Parallel()
	locks := NewLocks(t.TempDir())
	unlock, err := locks.Lock(t.Context(), "task-1")
	expect.OK(t, err)
	unlockOther, err := locks.TryLock("task-2")
	expect.OK(t, err)
	defer unlockOther()

	soon, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err = locks.Lock(soon, "task-1")
	same(t, errors.Is(err, context.DeadlineExceeded), true)

	unlock()
	unlockAgain, err := locks.Lock(t.Context(), "task-1")
	expect.OK(t, err)
	defer unlockAgain()
	unlock()
	_, err = locks.TryLock("task-1")
	same(t, errors.Is(err, storage.ErrLocked), true)
}
