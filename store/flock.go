package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"pablo/core/storage"
)

const (
	privateFile = 0o600
	privateDir  = 0o700
)

// fileLock is an exclusive flock. Only its holder may delete its file.
type fileLock struct {
	path string
	// waiter admits one goroutine to flock, which cannot be cancelled and occupies a thread while it waits.
	waiter chan struct{}
}

func newFileLock(path string) *fileLock {
	return &fileLock{path: path, waiter: make(chan struct{}, 1)}
}

// try returns the locked file, or storage.ErrLocked.
func (l *fileLock) try() (*os.File, error) {
	return l.take(syscall.LOCK_EX | syscall.LOCK_NB)
}

// wait blocks in the kernel, which wakes waiters in turn where polling would starve some of them.
func (l *fileLock) wait(ctx context.Context) (*os.File, error) {
	if file, err := l.try(); !errors.Is(err, storage.ErrLocked) {
		return file, err
	}
	select {
	case l.waiter <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}

	type outcome struct {
		file *os.File
		err  error
	}
	taken := make(chan outcome)
	go func() {
		file, err := l.take(syscall.LOCK_EX)
		<-l.waiter
		select {
		case taken <- outcome{file, err}:
		case <-ctx.Done():
			if err == nil {
				release(file)
			}
		}
	}()
	select {
	case got := <-taken:
		return got.file, got.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// take tries again if the last holder has deleted the file. Otherwise two processes could each lock a file of that name.
func (l *fileLock) take(how int) (*os.File, error) {
	for {
		file, err := l.open()
		if err != nil {
			return nil, err
		}
		if err := flock(file, how); err != nil {
			file.Close()
			if errors.Is(err, syscall.EWOULDBLOCK) {
				return nil, storage.ErrLocked
			}
			return nil, &fs.PathError{Op: "lock", Path: l.path, Err: err}
		}
		if !deleted(file) {
			return file, nil
		}
		release(file)
	}
}

func deleted(file *os.File) bool {
	named, err := os.Stat(file.Name())
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	held, err := file.Stat()
	return err == nil && !os.SameFile(held, named)
}

func (l *fileLock) open() (*os.File, error) {
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_CREATE, privateFile)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(l.path), privateDir); err != nil {
			return nil, err
		}
		return os.OpenFile(l.path, os.O_RDWR|os.O_CREATE, privateFile)
	}
	if err != nil {
		// A sandboxed agent may read the board without being allowed to write anywhere.
		if readOnly, readErr := os.Open(l.path); readErr == nil {
			return readOnly, nil
		}
	}
	return file, err
}

// release unlocks before it closes: a child between fork and exec, or a leaked mapping, would keep the lock.
func release(file *os.File) {
	_ = flock(file, syscall.LOCK_UN)
	file.Close()
}

func flock(file *os.File, how int) error {
	for {
		if err := syscall.Flock(int(file.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
