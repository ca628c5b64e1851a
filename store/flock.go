package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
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
	return l.take(lockNow)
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
	var inKernel sync.WaitGroup
	file, err := l.take(func(file *os.File) error { return lockUnlessDone(ctx, file, &inKernel) })
	go func() {
		inKernel.Wait()
		<-l.waiter
	}()
	return file, err
}

// take tries again if the last holder has deleted the file. Otherwise two processes could each lock a file of that name.
// When lock fails, it sees to it that the file is closed.
func (l *fileLock) take(lock func(*os.File) error) (*os.File, error) {
	for {
		file, err := l.open()
		if err != nil {
			return nil, err
		}
		if err := lock(file); err != nil {
			return nil, err
		}
		if !deleted(file) {
			return file, nil
		}
		release(file)
	}
}

func lockNow(file *os.File) error { return lockOrClose(file, syscall.LOCK_EX|syscall.LOCK_NB) }

// lockUnlessDone leaves a goroutine behind if ctx ends first. That one has only an open file, so it makes nothing on disk.
func lockUnlessDone(ctx context.Context, file *os.File, inKernel *sync.WaitGroup) error {
	locked := make(chan error)
	inKernel.Go(func() {
		err := lockOrClose(file, syscall.LOCK_EX)
		select {
		case locked <- err:
		case <-ctx.Done():
			if err == nil {
				release(file)
			}
		}
	})
	select {
	case err := <-locked:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func lockOrClose(file *os.File, how int) error {
	err := flock(file, how)
	if err == nil {
		return nil
	}
	file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return storage.ErrLocked
	}
	return &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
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
