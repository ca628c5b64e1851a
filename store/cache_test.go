package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"pablo/core/expect"
	"pablo/core/storage"
	"pablo/core/task"
)

// scribble sets every text that can be reached from v, making one element for whatever is empty.
// It writes through the pointers, lists and maps that are there, as a caller may, but leaves the checks alone.
func scribble(v reflect.Value, text string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				scribble(v.Field(i), text)
			}
		}
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		scribble(v.Elem(), text)
	case reflect.Slice:
		if v.IsNil() || v.Type() == reflect.TypeFor[[]task.Check]() {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		}
		scribble(v.Index(v.Len()-1), text)
	case reflect.Map:
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		name, value := reflect.ValueOf("key").Convert(v.Type().Key()), reflect.New(v.Type().Elem()).Elem()
		if old := v.MapIndex(name); old.IsValid() {
			value.Set(old)
		}
		scribble(value, text)
		v.SetMapIndex(name, value)
	default:
	}
}

func TestChangingWhatWasReadChangesNoLaterReading(t *testing.T) {
	t.Parallel()
	s, stored := newStore(t), task.Task{ID: 1}
	scribble(reflect.ValueOf(&stored).Elem(), "stored")
	expect.OK(t, s.Update(func(w storage.Writer) error { return w.PutTask(stored) }))
	want, err := json.Marshal(stored)
	expect.OK(t, err)
	for range 3 {
		mine := &read(t, s, storage.Reader.Tasks)[0]
		got, err := json.Marshal(mine)
		expect.OK(t, err)
		same(t, string(got), string(want))
		scribble(reflect.ValueOf(mine).Elem(), "mine")
	}
}

func TestAReadingHasWhatAnotherProcessWroteAndNothingThatWasRolledBack(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	other := New(filepath.Dir(s.Path()))
	expect.OK(t, addTasks(s, "one", "two"))
	earlier := read(t, s, storage.Reader.PeekTasks)
	expect.OK(t, other.Update(func(w storage.Writer) error {
		expect.OK(t, w.Archive(1))
		return w.PutTask(task.Task{ID: 2, Title: "owt"})
	}))
	_ = s.Update(func(w storage.Writer) error {
		expect.OK(t, w.PutTask(task.Task{ID: 2, Title: "never"}))
		_, err := w.Tasks()
		expect.OK(t, err)
		return os.ErrClosed
	})
	same(t, read(t, s, storage.Reader.Tasks), []task.Task{{ID: 2, Title: "owt"}})
	same(t, len(s.cache.decoded), 1)
	same(t, []string{earlier[0].Title, earlier[1].Title}, []string{"one", "two"})
}

func TestTheVersionOfAStoreAtRestNeedsNoTransaction(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	s.gateWait = time.Millisecond
	expect.OK(t, addTasks(s, "one"))
	longAgo := time.Now().Add(-time.Hour)
	expect.OK(t, os.Chtimes(s.Path(), longAgo, longAgo))
	before := version(t, s)

	gate, err := s.gate.try()
	expect.OK(t, err)
	same(t, version(t, s), before)
	release(gate)

	expect.OK(t, addTasks(New(filepath.Dir(s.Path())), "two"))
	same(t, version(t, s), before+1)
}

func TestTwoCommitsWithOneFileTimeAreTwoVersions(t *testing.T) {
	t.Parallel()
	s, instant := newStore(t), time.Now()
	s.now = func() time.Time { return instant }
	var versions []uint64
	for range 8 {
		expect.OK(t, s.Update(func(w storage.Writer) error { _, err := w.NextRunID(); return err }))
		expect.OK(t, os.Chtimes(s.Path(), instant, instant))
		versions = append(versions, version(t, s))
	}
	same(t, versions, []uint64{1, 2, 3, 4, 5, 6, 7, 8})
}
