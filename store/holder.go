package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pablo/core/storage"
)

// writeHolder puts this process's id in a lock's file. On a full disk that fails, and the lock still holds.
func writeHolder(file *os.File) { _, _ = file.WriteAt(fmt.Appendf(nil, "%-10d", os.Getpid()), 0) }

// holderOf reads the id in a lock's file, which may be that of a process that was killed.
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
