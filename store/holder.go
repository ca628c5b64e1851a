package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pablo/core/storage"
)

// sign writes into a lock's file whose it is. On a full disk the lock holds all the same.
func sign(file *os.File) { _, _ = file.WriteAt(fmt.Appendf(nil, "%-10d", os.Getpid()), 0) }

// holderOf reads the signature, which a process that was killed leaves behind.
func holderOf(path string) storage.Holder {
	holder := storage.Holder{Lock: storage.LockName(strings.TrimSuffix(filepath.Base(path), lockSuffix))}
	file, err := os.Open(path)
	if err != nil {
		return holder
	}
	defer file.Close()
	if _, err := fmt.Fscan(file, &holder.PID); err == nil {
		holder.Suspended = suspended(holder.PID)
	}
	return holder
}

// Suspended lists the locks that are held by a process that has been stopped, as by Ctrl-Z.
func (l *Locks) Suspended() []storage.Holder {
	entries, _ := os.ReadDir(l.dir) // there is none before the first lock
	var holders []storage.Holder
	for _, entry := range entries {
		holder := holderOf(filepath.Join(l.dir, entry.Name()))
		if !holder.Suspended {
			continue
		}
		// The id may have passed from a pablo that was killed to another process.
		unlock, err := l.TryLock(holder.Lock)
		if err == nil {
			unlock()
		} else if errors.Is(err, storage.ErrLocked) {
			holders = append(holders, holder)
		}
	}
	return holders
}
