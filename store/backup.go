package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A backup copies the whole file, and most commits only refresh facts that the next poll would fetch again.
const (
	// routineBackups is the time between backups while no commit is a milestone.
	routineBackups = 10 * time.Minute
	// Every milestone is backed up while the file is at most smallStore bytes, and beyond that one in milestoneBackups.
	smallStore       = 4 << 20
	milestoneBackups = time.Minute
)

// backUp runs after a commit, which stands even if there is no room for a backup. It reads every record
// first, so that damage is noted in t rather than copied over a good backup.
func (s *Store) backUp(t *transaction, milestone bool) {
	_ = t.guard(func() error {
		tx, err := t.db.Begin(false)
		if err != nil {
			return err
		}
		t.tx, t.bucket = tx, tx.Bucket([]byte(bucketName))
		if !s.backupDue(tx.Size(), milestone) {
			return nil
		}
		if err := t.walk(nil, nil, func(key, []byte) bool { return true }); err != nil {
			return err
		}
		return replace(s.backup, func(draft string) error { return tx.CopyFile(draft, privateFile) })
	})
}

func (s *Store) backupDue(size int64, milestone bool) bool {
	last, err := os.Stat(s.backup)
	if err != nil {
		return true
	}
	age := s.now().Sub(last.ModTime()).Abs()
	if milestone {
		return size <= smallStore || age >= milestoneBackups
	}
	return age >= routineBackups
}

// replace writes a file atomically. The caller holds the gate, so the temporary file needs no unique name.
func replace(path string, write func(draft string) error) error {
	draft := path + ".new"
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	defer os.Remove(draft)
	if err := write(draft); err != nil {
		return err
	}
	if err := flush(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	// Not every file system can flush a folder.
	_ = flush(filepath.Dir(path))
	return nil
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}
