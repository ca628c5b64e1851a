package store

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/core/expect"
	"pablo/core/storage"
	"pablo/core/task"
)

func damaged(t *testing.T, err error) *DamageError {
	t.Helper()
	report, ok := errors.AsType[*DamageError](err)
	if !ok {
		t.Fatalf("got %v, want a report of damage", err)
	}
	return report
}

func viewTasks(s *Store) error {
	return s.View(func(r storage.Reader) error {
		_, err := r.Tasks()
		return err
	})
}

func markPolled(t *testing.T, s *Store, second int64) {
	t.Helper()
	expect.OK(t, s.Update(func(w storage.Writer) error {
		shared, err := w.Shared()
		shared.Polled = time.Unix(second, 0).UTC()
		return errors.Join(err, w.PutShared(shared))
	}))
}

// survives puts a spoilt copy in the original's place. The damage is either reported once or harmless.
func survives(t *testing.T, original *Store, spoilt []byte, write bool) (reported bool) {
	t.Helper()
	if testing.Short() {
		t.Skip("spoiling every page is slow")
	}
	s := New(t.TempDir())
	expect.OK(t, errors.Join(os.WriteFile(s.path, spoilt, privateFile), os.Link(original.backup, s.backup)))
	want := read(t, original, storage.Reader.Tasks)
	var err error
	if write {
		err = s.Update(func(w storage.Writer) error { return w.AddNote(1, task.Note{}) })
	} else {
		err = viewTasks(s)
	}
	if err != nil {
		report := damaged(t, err)
		same(t, write || bytes.Equal(contents(t, report.SetAside), spoilt), true)
	}
	same(t, read(t, s, storage.Reader.Tasks), want)
	return err != nil
}

func TestTruncationAtAnyLength(t *testing.T) {
	t.Parallel()
	s := filled(t, 12, 3)
	whole, used := contents(t, s.path), len(contents(t, s.backup))
	for length := 0; length < used+pageSize && length < len(whole); length += pageSize / 2 {
		for _, write := range []bool{false, true} {
			cut := length + length%3*333
			if reported := survives(t, s, whole[:min(cut, len(whole))], write); reported != (cut < used) {
				t.Errorf("cut to %d of %d bytes: reported is %v", cut, used, reported)
			}
		}
	}
}

func TestAnyPageOverwritten(t *testing.T) {
	t.Parallel()
	s := filled(t, 12, 3)
	noise := rand.NewChaCha8([32]byte{})
	reports := 0
	for start := 0; start < len(contents(t, s.backup)); start += pageSize {
		zeroed, garbled := contents(t, s.path), contents(t, s.path)
		clear(zeroed[start : start+pageSize])
		_, _ = noise.Read(garbled[start : start+pageSize])
		for _, spoilt := range [][]byte{zeroed, garbled} {
			for _, write := range []bool{false, true} {
				if survives(t, s, spoilt, write) {
					reports++
				}
			}
		}
	}
	same(t, reports > 0, true)
}

func TestOtherDamage(t *testing.T) {
	t.Parallel()
	s := filled(t, 12, 3)
	whole := contents(t, s.path)
	for name, spoilt := range map[string][]byte{
		"one header":        append(make([]byte, 100), whole[100:]...),
		"not a database":    bytes.Repeat([]byte("text "), 9000),
		"a byte in a value": bytes.ReplaceAll(whole, []byte("task 7"), []byte("task 8")),
		"a byte in a key":   bytes.ReplaceAll(whole, kindTask.key(7), kindNote.key(7)),
		"the bucket's name": bytes.ReplaceAll(whole, []byte(bucketName), []byte("pablp")),
	} {
		if !survives(t, s, spoilt, false) {
			t.Errorf("%s went unnoticed", name)
		}
	}
}

func TestARestoreIsSaidOnceLeavesANoticeAndReusesNoNumber(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	expect.OK(t, addTasks(s, "saved"))
	older := contents(t, s.backup)
	expect.OK(t, addTasks(s, "lost"))
	expect.OK(t, s.Update(func(w storage.Writer) error { return w.PutRun(run(4, 2, task.RunRunning)) }))
	before := version(t, s)
	expect.OK(t, errors.Join(os.WriteFile(s.backup, older, privateFile), os.Truncate(s.path, 0)))

	report := damaged(t, viewTasks(s))
	for _, want := range []string{"damaged", "restored from a backup", "s old", "lacks 2", "pablo.db.damaged-"} {
		if !strings.Contains(report.Error(), want) {
			t.Errorf("%q does not say %q", report, want)
		}
	}
	same(t, read(t, s, storage.Reader.Shared).Notices, map[task.NoticeKey]string{"store": report.Error()})
	same(t, version(t, s) > before, true)
	expect.OK(t, addTasks(s, "new"))
	same(t, read(t, s, storage.Reader.Tasks), []task.Task{{ID: 1, Title: "saved"}, {ID: 3, Title: "new"}})
	expect.OK(t, s.Update(func(w storage.Writer) error {
		id, err := w.NextRunID()
		same(t, id, 5)
		return err
	}))

	same(t, len(read(t, s, storage.Reader.Shared).Notices), 1)
	s.now = func() time.Time { return time.Now().Add(noticeLife) }
	markPolled(t, s, 1)
	same(t, read(t, s, storage.Reader.Shared).Notices, nil)
}

func TestAMissingFileIsRestored(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	expect.OK(t, addTasks(s, "saved"))
	for _, discover := range []func() error{func() error { return viewTasks(s) }, func() error { return addTasks(s, "refused") }} {
		expect.OK(t, os.Remove(s.path))
		same(t, damaged(t, discover()).Problem, "it is missing")
		same(t, titles(t, s), []string{"saved"})
	}
}

func TestWithNoUsableBackupTheEmptyBoardIsExplained(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	expect.OK(t, addTasks(s, "gone"))
	expect.OK(t, errors.Join(os.Truncate(s.path, 9000), os.Truncate(s.backup, 9000)))
	_ = damaged(t, viewTasks(s))
	same(t, strings.Contains(read(t, s, storage.Reader.Shared).Notices["store"], "starts empty"), true)
	kept, _ := filepath.Glob(s.path + "*.damaged-*")
	same(t, len(kept), 2)
}

func TestAFailedRestoreChangesNothingAndIsTriedAgain(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	expect.OK(t, addTasks(s, "saved"))
	obstacle := s.path + ".new"
	expect.OK(t, errors.Join(os.Truncate(s.path, 9000), os.MkdirAll(filepath.Join(obstacle, "inside"), privateDir)))
	for range 2 {
		if err := viewTasks(s); err == nil || !strings.Contains(err.Error(), "could not be restored") {
			t.Fatalf("got %v", err)
		}
	}
	same(t, len(contents(t, s.path)), 9000)
	expect.OK(t, os.RemoveAll(obstacle))
	_ = damaged(t, viewTasks(s))
	same(t, titles(t, s), []string{"saved"})
}

func TestDamageIsActedOnEvenIfTheCallerDropsTheError(t *testing.T) {
	t.Parallel()
	s := filled(t, 12, 0)
	expect.OK(t, os.WriteFile(s.path, bytes.ReplaceAll(contents(t, s.path), []byte("task 7"), []byte("task 8")), privateFile))
	_ = damaged(t, s.View(func(r storage.Reader) error {
		_, _ = r.Tasks()
		return nil
	}))
}

func TestDamageInUnreadRecordsNeverReachesTheBackup(t *testing.T) {
	t.Parallel()
	s := filled(t, 12, 9)
	expect.OK(t, os.WriteFile(s.path, bytes.ReplaceAll(contents(t, s.path), []byte("report report"), []byte("report retort")), privateFile))
	expect.OK(t, viewTasks(s))
	_ = damaged(t, addTasks(s, "new"))
	same(t, len(read(t, s, func(r storage.Reader) ([]task.Run, error) { return r.Runs(0) })), 9)
}

func TestRoutineCommitsAreBackedUpOnlyNowAndThen(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	markPolled(t, s, 1)
	first := contents(t, s.backup)
	markPolled(t, s, 2)
	same(t, bytes.Equal(contents(t, s.backup), first), true)
	s.now = func() time.Time { return time.Now().Add(2 * routineBackups) }
	markPolled(t, s, 3)
	same(t, bytes.Equal(contents(t, s.backup), first), false)
}
