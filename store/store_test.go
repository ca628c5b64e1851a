package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/storage"
	"pablo/core/task"
)

func newStore(t testing.TB) *Store { return New(filepath.Join(t.TempDir(), "state")) }

func same[Value any](t testing.TB, got, want Value) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func read[Value any](t testing.TB, s *Store, query func(storage.Reader) (Value, error)) (got Value) {
	t.Helper()
	expect.OK(t, s.View(func(r storage.Reader) (err error) {
		got, err = query(r)
		return err
	}))
	return got
}

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	expect.OK(t, err)
	return data
}

func version(t testing.TB, s *Store) uint64 {
	t.Helper()
	v, err := s.Version()
	expect.OK(t, err)
	return v
}

func addTasks(s *Store, titles ...string) error {
	return s.Update(func(w storage.Writer) error {
		for _, title := range titles {
			id, _ := w.NextTaskID()
			if err := w.PutTask(task.Task{ID: id, Title: title}); err != nil {
				return err
			}
		}
		return nil
	})
}

func titles(t testing.TB, s *Store) (all []string) {
	t.Helper()
	for _, each := range read(t, s, storage.Reader.Tasks) {
		all = append(all, each.Title)
	}
	return all
}

func TestAMissingStoreReadsEmptyAndIsNotCreated(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	same(t, titles(t, s), nil)
	same(t, read(t, s, func(r storage.Reader) ([]task.Run, error) { return r.Runs(3) }), nil)
	same(t, read(t, s, storage.Reader.Shared), task.Shared{})
	same(t, version(t, s), 0)
	expect.OK(t, s.View(func(r storage.Reader) error {
		_, noTask := r.Task(1)
		_, noRun := r.Run(1)
		same(t, errors.Is(noTask, fault.ErrNotFound) && errors.Is(noRun, fault.ErrNotFound), true)
		return nil
	}))
	same(t, absent(filepath.Dir(s.path)), true)
}

func TestTasksMoveInAndOutOfTheArchiveAndKeepTheirHistory(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	expect.OK(t, addTasks(s, "one", "two", "three"))
	history := []task.Transition{{To: task.InProgress}, {From: task.InProgress, To: task.Closed, Why: "merged"}}
	expect.OK(t, s.Update(func(w storage.Writer) error {
		same(t, errors.Is(w.Archive(9), fault.ErrNotFound), true)
		return errors.Join(w.AddTransition(2, history[0]), w.AddTransition(1, history[0]), w.AddTransition(2, history[1]),
			w.AddNote(2, task.Note{Text: "tidied"}), w.Archive(2))
	}))
	two := task.Task{ID: 2, Title: "two"}
	same(t, titles(t, s), []string{"one", "three"})
	same(t, read(t, s, storage.Reader.Archived), []task.Task{two})
	same(t, read(t, s, func(r storage.Reader) (task.Task, error) { return r.Task(2) }), two)
	same(t, read(t, s, func(r storage.Reader) ([]task.Transition, error) { return r.History(2) }), history)
	same(t, read(t, s, func(r storage.Reader) ([]task.Note, error) { return r.Notes(2) }), []task.Note{{Text: "tidied"}})

	expect.OK(t, s.Update(func(w storage.Writer) error { return w.PutTask(two) }))
	same(t, titles(t, s), []string{"one", "two", "three"})
	same(t, read(t, s, storage.Reader.Archived), nil)
}

func run(id task.RunID, of task.ID, status task.RunStatus) task.Run {
	return task.Run{RunSummary: task.RunSummary{ID: id, Status: status}, Task: of}
}

func TestRunsAndTheirIndexes(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	var runs []task.Run
	check := func(r storage.Reader) error {
		for limit, want := range map[int][]task.Run{0: runs, 1: runs[299:], 120: runs[180:], 300: runs, 999: runs} {
			got, err := r.Runs(limit)
			if err != nil {
				return err
			}
			same(t, got, want)
		}
		return nil
	}
	expect.OK(t, s.Update(func(w storage.Writer) error {
		for range 300 {
			id, _ := w.NextRunID()
			runs = append(runs, run(id, task.ID(id%100), task.RunQueued))
			expect.OK(t, w.PutRun(runs[id-1]))
		}
		return nil
	}))
	expect.OK(t, s.Update(func(w storage.Writer) error {
		for i := range 298 {
			runs[i].Status = task.RunDone
			expect.OK(t, w.PutRun(runs[i]))
		}
		same(t, w.PutRun(run(1, 7, task.RunDone)) != nil, true)
		return check(w)
	}))
	expect.OK(t, s.View(check))
	same(t, read(t, s, storage.Reader.ActiveRuns), runs[298:])
	same(t, read(t, s, func(r storage.Reader) ([]task.Run, error) { return r.RunsOf(56) }), []task.Run{runs[55], runs[155], runs[255]})
}

func TestOnlyAChangeIsCommitted(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	putAll := func(w storage.Writer) error {
		return errors.Join(w.PutTask(task.Task{ID: 1}), w.PutRun(run(1, 1, task.RunDone)), w.PutInbox(task.Inbox{}),
			w.PutShared(task.Shared{Notices: map[task.NoticeKey]string{"a": "1", "b": "2"}}))
	}
	expect.OK(t, s.Update(putAll))
	first, before := version(t, s), contents(t, s.path)

	expect.OK(t, s.Update(putAll))
	refusal := errors.New("thought better of it")
	err := s.Update(func(w storage.Writer) error { return errors.Join(w.Archive(1), refusal) })
	same(t, errors.Is(err, refusal), true)
	same(t, bytes.Equal(contents(t, s.path), before), true)

	expect.OK(t, addTasks(s, "next"))
	same(t, read(t, s, storage.Reader.Tasks)[1].ID, 2)
	same(t, first != 0 && version(t, s) != first, true)
}

func TestACallersPanicIsNotDamage(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	expect.OK(t, addTasks(s, "kept"))
	func() {
		defer func() { same(t, recover(), "a bug") }()
		_ = s.Update(func(w storage.Writer) error {
			expect.OK(t, w.Archive(1))
			panic("a bug")
		})
	}()
	same(t, titles(t, s), []string{"kept"})
	same(t, read(t, s, storage.Reader.Shared), task.Shared{})
}

func TestANewerFormatIsRefusedAndLeftUntouched(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	expect.OK(t, s.Update(func(w storage.Writer) error { return put(w.(*writer), kindFormat.key(), formatVersion+1) }))
	before := contents(t, s.path)
	_, viewErr := s.Version()
	for _, err := range []error{viewErr, addTasks(s, "new")} {
		if _, newer := errors.AsType[*NewerError](err); !newer || !strings.Contains(err.Error(), "upgrade pablo") {
			t.Errorf("got %v", err)
		}
	}
	same(t, bytes.Equal(contents(t, s.path), before), true)
}

func TestFilesArePrivate(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	dir := filepath.Dir(s.path)
	unlock, err := NewLocks(dir).TryLock("poll")
	expect.OK(t, errors.Join(err, addTasks(s, "one")))
	defer unlock()
	modes := map[string]fs.FileMode{}
	expect.OK(t, filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		modes[info.Name()] = info.Mode().Perm()
		return err
	}))
	same(t, modes, map[string]fs.FileMode{
		"state": 0o700, "locks": 0o700, "poll.lock": 0o600, "pablo.db": 0o600, "pablo.db.backup": 0o600, "pablo.db.gate": 0o600,
	})
}

func TestABusyGateIsWaitedForOnlySoLong(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	impatient := New(filepath.Dir(s.path))
	impatient.gateWait = 10 * time.Millisecond
	expect.OK(t, s.Update(func(storage.Writer) error {
		for range 3 {
			if _, err := impatient.Version(); err == nil || !strings.Contains(err.Error(), "busy") {
				t.Errorf("got %v", err)
			}
		}
		return nil
	}))
	expect.OK(t, addTasks(s, "the wait that was given up holds nothing"))
}

func filled(t testing.TB, tasks, endedRuns int) *Store {
	s := newStore(t)
	expect.OK(t, s.Update(func(w storage.Writer) error {
		for i := 1; i <= tasks; i++ {
			expect.OK(t, w.PutTask(task.Task{ID: task.ID(i), Title: fmt.Sprint("task ", i), Request: strings.Repeat("words ", 150)}))
		}
		for i := 1; i <= endedRuns; i++ {
			ended := run(task.RunID(i), 1, task.RunDone)
			ended.Report = strings.Repeat("report ", 300)
			expect.OK(t, w.PutRun(ended))
		}
		return nil
	}))
	return s
}

func BenchmarkBoard(b *testing.B) {
	for _, endedRuns := range []int{0, 500, 10_000} {
		s := filled(b, 50, endedRuns)
		b.Run(fmt.Sprint("read/runs=", endedRuns), func(b *testing.B) {
			for b.Loop() {
				read(b, s, storage.Reader.Tasks)
			}
		})
		b.Run(fmt.Sprint("note/runs=", endedRuns), func(b *testing.B) {
			for b.Loop() {
				expect.OK(b, s.Update(func(w storage.Writer) error { return w.AddNote(1, task.Note{}) }))
			}
		})
	}
}
