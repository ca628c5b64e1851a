package store

import (
	"io/fs"
	"os"
	"time"
)

// settledAfter is the coarsest step of a file system's times. A second write within it may leave a file's time as it was.
const settledAfter = 2 * time.Second

// cachedVersion is remembered once the file has not been written for settledAfter.
type cachedVersion struct {
	file    fs.FileInfo
	version uint64
}

// Version differs after every commit, by any process, and after a restore. While nothing is written it costs one stat.
func (s *Store) Version() (uint64, error) {
	file, statErr := os.Stat(s.path)
	if last := s.settled.Load(); statErr == nil && last != nil && untouched(last.file, file) {
		return last.version, nil
	}
	atRest := statErr == nil && s.now().Sub(file.ModTime()) > settledAfter
	var stored counters
	err := s.view(func(t *transaction) (err error) {
		stored, _, err = get[counters](t, kindCounters.key())
		return err
	})
	if err == nil && atRest {
		s.settled.Store(&cachedVersion{file, stored.Commit})
	}
	return stored.Commit, err
}

func untouched(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}
