package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"pablo/core/task"
)

const (
	noticeKey task.NoticeKey = "store"
	// noticeLife lets the notice of a restore outlast a weekend.
	noticeLife = 4 * 24 * time.Hour
)

// DamageError is the result of the one transaction that found the store damaged. The store works again by then,
// without that transaction's changes, and holds the same words as a notice.
type DamageError struct {
	File, Problem string
	Found         time.Time
	// SetAside is where the damaged file now is. It is empty for a file that was missing.
	SetAside string
	// Backup is when the backup that took its place was made. It is zero if there was no usable one.
	Backup time.Time
	// Lost counts the commits that the backup did not hold.
	Lost uint64
}

func (e *DamageError) Error() string {
	message := fmt.Sprintf("the store %s was found damaged on %s (%s)", e.File, e.Found.Format("2 Jan at 15:04"), e.Problem)
	if e.Backup.IsZero() {
		message += " and there was no usable backup, so the board starts empty; " +
			"branches and worktrees are untouched, and `pablo adopt --all` brings back open pull requests."
	} else {
		age := max(e.Found.Sub(e.Backup), time.Second).Round(time.Second)
		message += fmt.Sprintf(" and was restored from a backup %s old", age)
		if e.Lost > 0 {
			message += fmt.Sprintf(", which lacks %d of the latest changes", e.Lost)
		}
		message += "."
	}
	if e.SetAside == "" {
		return message + " To start afresh, delete its whole folder."
	}
	return message + " The damaged file is kept as " + e.SetAside
}

// create never leaves an empty file behind, so an empty file is always damage.
func (s *Store) create() error {
	return replace(s.path, func(draft string) error {
		return build(draft, nil, func(w *writer) error { return w.tx.commit() })
	})
}

// restore builds the new file before it moves the damaged one, so a failure leaves things as they were.
func (s *Store) restore(found error, gate *os.File) error {
	report := &DamageError{File: s.path, Problem: found.Error(), Found: s.now()}
	if !absent(s.path) {
		report.SetAside = asideName(s.path, report.Found)
	}
	err := replace(s.path, func(draft string) error {
		saved, err := s.readBackup(report)
		if err != nil {
			return err
		}
		err = build(draft, saved, func(w *writer) error { return w.commitRestore(report, gate) })
		if err != nil || report.SetAside == "" {
			return err
		}
		return os.Rename(s.path, report.SetAside)
	})
	if err != nil {
		if info, statErr := os.Stat(s.path); statErr == nil {
			s.unrepaired.Store(&damagedFile{info: info, found: found})
		}
		return fmt.Errorf("the store %s is damaged (%s) and could not be restored: %w", s.path, report.Problem, err)
	}
	s.unrepaired.Store(nil)
	return report
}

type record struct {
	key  key
	body []byte
}

// readBackup returns no records for a backup that is absent, or damaged too and set aside in its turn.
func (s *Store) readBackup(report *DamageError) ([]record, error) {
	saved, err := readAll(s.backup)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case isDamage(err):
		return nil, os.Rename(s.backup, asideName(s.backup, report.Found))
	case err != nil:
		return nil, err
	}
	info, err := os.Stat(s.backup)
	if err != nil {
		return nil, err
	}
	report.Backup = info.ModTime()
	return saved, nil
}

func readAll(path string) (records []record, err error) {
	t, err := begin(path, reading)
	if err != nil {
		return nil, err
	}
	defer t.close()
	err = t.walk(nil, nil, func(k key, body []byte) bool {
		records = append(records, record{bytes.Clone(k), bytes.Clone(body)})
		return true
	})
	return records, err
}

// build writes records into a new file, so that nothing but checked records survives a restore. finish commits.
func build(path string, records []record, finish func(*writer) error) error {
	t, err := begin(path, creating)
	if err != nil {
		return err
	}
	defer t.close()
	for _, r := range records {
		if _, err := t.write(r.key, r.body); err != nil {
			return err
		}
	}
	w, err := newWriter(reader{t, &taskCache{}}, counters{})
	if err != nil {
		return err
	}
	if err := put(w, kindFormat.key(), formatVersion); err != nil {
		return err
	}
	return finish(w)
}

func (w *writer) commitRestore(report *DamageError, gate *os.File) error {
	saved := w.counters
	w.counters = saved.atLeast(countersIn(gate))
	report.Lost = w.counters.Commit - saved.Commit

	shared, err := w.Shared()
	if err != nil {
		return err
	}
	if shared.Notices == nil {
		shared.Notices = map[task.NoticeKey]string{}
	}
	shared.Notices[noticeKey] = report.Error()
	if err := errors.Join(w.PutShared(shared), put(w, kindRestored.key(), report.Found)); err != nil {
		return err
	}
	if err := w.commit(); err != nil {
		return err
	}
	w.counters.copyTo(gate)
	return nil
}

func (w *writer) expireNotice(now time.Time) error {
	restored, found, err := get[time.Time](w.tx, kindRestored.key())
	if err != nil || !found || now.Sub(restored) < noticeLife {
		return err
	}
	shared, err := w.Shared()
	if err != nil {
		return err
	}
	delete(shared.Notices, noticeKey)
	if _, err := w.tx.remove(kindRestored.key()); err != nil {
		return err
	}
	return w.PutShared(shared)
}

func asideName(path string, now time.Time) string {
	stem := path + ".damaged-" + now.Format("20060102-150405")
	name := stem
	for n := 2; !absent(name); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

// damagedFile is a file that could not be replaced.
type damagedFile struct {
	info  fs.FileInfo
	found error
}

// stillIn returns the damage if path is that file, unchanged.
func (d *damagedFile) stillIn(path string) error {
	if d == nil {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil || !untouched(d.info, info) {
		return nil
	}
	return d.found
}
