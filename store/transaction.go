package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	// pageSize is fixed, so that the smallest whole file has one size on every machine.
	pageSize     = 4096
	smallestFile = 4 * pageSize
	// The file grows by growthStep where bbolt would double it, and its pages are filled well, since most records are appended.
	growthStep = 32 * pageSize
	pageFill   = 0.9
	// foreignLockWait is for programs that open the file without passing the gate.
	foreignLockWait = 3 * time.Second
)

// damage says what is wrong with a file. Only this package makes one, and never from a caller's error or panic.
type damage string

func (d damage) Error() string { return string(d) }

const badHeader damage = "its header cannot be read"

type access int

const (
	reading access = iota
	writing
	creating
)

// transaction is one bbolt file, open for one transaction. The zero value is an empty store.
// Every call into bbolt goes through guard.
type transaction struct {
	file   *os.File
	db     *bolt.DB
	tx     *bolt.Tx
	bucket *bolt.Bucket
	// damage is kept so that it is acted on even when the caller drops the error.
	damage  error
	changed bool
	closed  bool
}

// begin returns fs.ErrNotExist, a damage, a *NewerError or a failure of the system.
func begin(path string, how access) (*transaction, error) {
	t := &transaction{}
	err := t.guard(func() error { return t.open(path, how) })
	if err == nil && how != creating {
		err = t.checkFormat(path)
	}
	if err == nil {
		err = t.checkHeaders()
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *transaction) open(path string, how access) error {
	var size int64
	if how != creating {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a file: move it out of the way", path)
		case info.Size() < smallestFile:
			return cutShort(info.Size())
		}
		size = info.Size()
	}
	db, err := bolt.Open(path, privateFile, &bolt.Options{
		ReadOnly: how == reading, PageSize: pageSize, Timeout: foreignLockWait, NoStatistics: true,
		OpenFile: func(name string, flag int, mode fs.FileMode) (file *os.File, err error) {
			t.file, err = os.OpenFile(name, flag, mode)
			return t.file, err
		},
	})
	if err != nil {
		return explainOpen(path, err)
	}
	db.AllocSize = growthStep
	t.tx, err = db.Begin(how != reading)
	if err != nil {
		return errors.Join(err, db.Close())
	}
	t.db = db
	if how == creating {
		t.bucket, err = t.tx.CreateBucket([]byte(bucketName))
		return err
	}
	if size < t.tx.Size() {
		return cutShort(size)
	}
	t.bucket = t.tx.Bucket([]byte(bucketName))
	if t.bucket == nil {
		return damage("it holds none of pablo's records")
	}
	t.bucket.FillPercent = pageFill
	return nil
}

func cutShort(size int64) damage { return damage(fmt.Sprintf("it is cut short at %d bytes", size)) }

func explainOpen(path string, err error) error {
	switch {
	case errors.Is(err, bolterrors.ErrInvalid), errors.Is(err, bolterrors.ErrChecksum), errors.Is(err, bolterrors.ErrVersionMismatch):
		return badHeader
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("a program other than pablo has %s open: close it and try again", path)
	default:
		return fmt.Errorf("open the store: %w", err)
	}
}

func (t *transaction) checkFormat(path string) error {
	format, found, err := get[int](t, kindFormat.key())
	switch {
	case err != nil:
		return err
	case !found:
		return damage("it does not say its format")
	case format > formatVersion:
		return &NewerError{File: path, Format: format}
	}
	return nil
}

// checkHeaders looks at both of bbolt's meta pages. With the newer one spoilt, bbolt would silently undo the last commit.
func (t *transaction) checkHeaders() error {
	const pageHeader, fields, sum = 16, 56, 8
	meta := make([]byte, fields+sum)
	for page := range int64(2) {
		if _, err := t.file.ReadAt(meta, page*pageSize+pageHeader); err != nil {
			return fmt.Errorf("read the store: %w", err)
		}
		hash := fnv.New64a()
		hash.Write(meta[:fields])
		if hash.Sum64() != binary.NativeEndian.Uint64(meta[fields:]) {
			return badHeader
		}
	}
	return nil
}

// guard turns bbolt's panics, and faults on its memory map, into damage.
func (t *transaction) guard(use func() error) (err error) {
	if t.closed {
		return errors.New("the store was used after its transaction ended")
	}
	if t.damage != nil {
		return t.damage
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = damage("a page cannot be read")
		}
		if isDamage(err) {
			t.damage = err
		}
	}()
	return use()
}

func isDamage(err error) bool {
	_, is := errors.AsType[damage](err)
	return is
}

func (t *transaction) commit() error {
	if err := t.guard(t.tx.Commit); err != nil {
		return fmt.Errorf("write the store: %w", err)
	}
	return nil
}

// close rolls back whatever was not committed.
func (t *transaction) close() {
	if t.file != nil {
		_ = flock(t.file, syscall.LOCK_UN)
		defer t.file.Close()
	}
	if t.db != nil {
		_ = new(transaction).guard(func() error {
			_ = t.tx.Rollback()
			return t.db.Close()
		})
	}
	t.closed = true
}

// walk visits the records under a prefix in order until visit returns false. The bytes are valid only during the visit.
// It also checks the record at which it stops, which may be one whose key was damaged.
func (t *transaction) walk(from, prefix key, visit func(k key, body []byte) bool) error {
	return t.guard(func() error {
		if t.bucket == nil {
			return nil
		}
		cursor := t.bucket.Cursor()
		for k, stored := cursor.Seek(from); k != nil; k, stored = cursor.Next() {
			body, intact := verifyChecksum(k, stored)
			if !intact {
				return damage("a record fails its checksum")
			}
			if !bytes.HasPrefix(k, prefix) || !visit(k, body) {
				break
			}
		}
		return nil
	})
}

// startOfLast finds the key from which the last count records of a kind follow, or all of them if count is zero.
func (t *transaction) startOfLast(of kind, count int) (from key, err error) {
	from = of.key()
	err = t.guard(func() error {
		if t.bucket == nil {
			return nil
		}
		cursor := t.bucket.Cursor()
		cursor.Seek((of + 1).key())
		for range count {
			k, _ := cursor.Prev()
			if !bytes.HasPrefix(k, of.key()) || len(k) != len(of.key(0)) {
				from = of.key()
				break
			}
			from = bytes.Clone(k)
		}
		return nil
	})
	return from, err
}

// body returns nil for a record that does not exist.
func (t *transaction) body(k key) (found []byte, err error) {
	err = t.walk(k, k, func(_ key, body []byte) bool {
		found = bytes.Clone(body)
		return false
	})
	return found, err
}

// write reports whether the record is new.
func (t *transaction) write(k key, body []byte) (added bool, err error) {
	old, err := t.body(k)
	if err != nil || bytes.Equal(old, body) {
		return false, err
	}
	return old == nil, t.change(k, func() error { return t.bucket.Put(k, withChecksum(k, body)) })
}

// remove returns the record that it removed, or nil if there was none.
func (t *transaction) remove(k key) ([]byte, error) {
	old, err := t.body(k)
	if err != nil || old == nil {
		return nil, err
	}
	return old, t.change(k, func() error { return t.bucket.Delete(k) })
}

// change also drops the summary, if the record is one that it sums up.
func (t *transaction) change(k key, edit func() error) error {
	t.changed = true
	return t.guard(func() error {
		if kind(k[0]) == kindTask {
			return errors.Join(edit(), t.bucket.Delete(kindSummary.key()))
		}
		return edit()
	})
}
