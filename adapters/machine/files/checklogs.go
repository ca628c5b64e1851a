package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pablo/core/fault"
	"pablo/core/task"
)

const (
	checkLogStart     = 48 << 20
	checkLogEnd       = 16 << 20
	maxCheckLogsBytes = 500_000_000
)

func (d *Disk) checkLogsDir() string { return filepath.Join(d.stateDir, "checks") }

func (d *Disk) checkLogPath(id task.ID, failure task.FailureID) string {
	return filepath.Join(d.checkLogsDir(), fmt.Sprintf("%d-%s.log", id, failure))
}

// CreateCheckLog replaces any earlier copy. Past a cap it keeps the start and, once closed, the end.
func (d *Disk) CreateCheckLog(id task.ID, failure task.FailureID) (io.WriteCloser, error) {
	if err := os.MkdirAll(d.checkLogsDir(), privateDir); err != nil {
		return nil, fmt.Errorf("saving a check's log: %w", err)
	}
	file, err := os.OpenFile(d.checkLogPath(id, failure), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, privateFile)
	if err != nil {
		return nil, fmt.Errorf("saving a check's log: %w", err)
	}
	return cappedAt(file, checkLogStart, checkLogEnd)
}

// OpenCheckLog reads the copy of a failed check's log.
func (d *Disk) OpenCheckLog(id task.ID, failure task.FailureID) (io.ReadCloser, error) {
	file, err := os.Open(d.checkLogPath(id, failure))
	if absent(err) {
		err = fault.ErrNotFound
	}
	if err != nil {
		return nil, fmt.Errorf("opening the copy of a check's log: %w", err)
	}
	return file, nil
}

// PruneCheckLogs deletes those older than 30 days, and the oldest beyond 500 MB.
func (d *Disk) PruneCheckLogs() error {
	entries, err := os.ReadDir(d.checkLogsDir())
	if err != nil && !absent(err) {
		return fmt.Errorf("pruning the logs of checks: %w", err)
	}
	var logs []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // another process may be pruning too
			logs = append(logs, info)
		}
	}
	slices.SortFunc(logs, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	var failures []error
	for _, log := range logs {
		total += log.Size()
		if total > maxCheckLogsBytes || time.Since(log.ModTime()) > maxRunAge {
			failures = append(failures, os.RemoveAll(filepath.Join(d.checkLogsDir(), log.Name())))
		}
	}
	return errors.Join(failures...)
}
