package store

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"pablo/core/expect"
	"pablo/core/storage"
	"pablo/core/task"
)

// A fixture is never replaced: users have stores like it.
var newFixture = flag.String("fixture", "", "add testdata/NAME.db.gz, a store as this version writes it")

var (
	fixtureTime   = time.Date(2026, time.March, 2, 9, 30, 0, 0, time.UTC)
	fixtureStates = []task.State{
		task.InProgress, task.Waiting, task.Draft, task.CIRed, task.ReadyToReview,
		task.WaitingReview, task.NeedsTesting, task.RequestChanges, task.TestingFailed, task.Closed,
	}
	fixtureStatuses = []task.RunStatus{task.RunQueued, task.RunRunning, task.RunHeld, task.RunDone, task.RunFailed, task.RunStopped, task.RunInterrupted}
)

func TestTheStoresOfEarlierVersionsOpenWhole(t *testing.T) {
	t.Parallel()
	if *newFixture != "" {
		writeFixture(t, filepath.Join("testdata", *newFixture+".db.gz"))
	}
	fixtures, _ := filepath.Glob(filepath.Join("testdata", "*.db.gz"))
	same(t, len(fixtures) > 0, true)
	today := filepath.Join(t.TempDir(), "today.db.gz") // so that the next fixture can be written when it is due
	writeFixture(t, today)
	for _, fixture := range append(fixtures, today) {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			s := openFixture(t, fixture)
			expect.OK(t, s.view(func(tx *transaction) error { return tx.walk(nil, nil, losesNothing(t)) }))
			expect.OK(t, s.Update(func(w storage.Writer) error { checkFixture(t, w); return nil }))
		})
	}
}

// checkFixture finds everything in the way that the engine would.
func checkFixture(t *testing.T, w storage.Writer) {
	live, archived, runs := got(w.Tasks())(t), got(w.Archived())(t), got(w.Runs(0))(t)
	same(t, []int{len(live), len(archived), len(runs)}, []int{9, 1, 7})
	for i, stored := range append(live, archived...) {
		same(t, stored.State, fixtureStates[i])
		same(t, got(w.History(stored.ID))(t)[0].To, stored.State)
		same(t, len(got(w.Notes(stored.ID))(t)), 1)
	}
	for i, run := range runs {
		same(t, run.Status, fixtureStatuses[i])
		same(t, got(w.RunsOf(run.Task))(t)[0].ID, run.ID)
	}
	same(t, len(got(w.ActiveRuns())(t)), 3)
	same(t, got(w.Shared())(t).Polled, fixtureTime)
	same(t, len(got(w.Inbox())(t).Items), 1)
	same(t, got(w.NextTaskID())(t), 11)
	same(t, got(w.NextRunID())(t), 8)
}

func got[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		expect.OK(t, err)
		return value
	}
}

// losesNothing reads each record into today's type and writes it out again. No value may go missing on the way.
func losesNothing(t *testing.T) func(key, []byte) bool {
	types := map[kind]reflect.Type{
		kindTask: reflect.TypeFor[task.Task](), kindArchived: reflect.TypeFor[task.Task](), kindRun: reflect.TypeFor[task.Run](),
		kindTransition: reflect.TypeFor[task.Transition](), kindNote: reflect.TypeFor[task.Note](),
		kindShared: reflect.TypeFor[task.Shared](), kindInbox: reflect.TypeFor[task.Inbox](), kindCounters: reflect.TypeFor[counters](),
		kindDrafts: reflect.TypeFor[[]task.DraftComment](), kindDiscussion: reflect.TypeFor[task.Discussion](),
		kindLessons: reflect.TypeFor[[]task.Lesson](), kindCheckHistory: reflect.TypeFor[task.CheckHistory](),
	}
	return func(k key, body []byte) bool {
		of, structured := types[kind(k[0])]
		if !structured {
			return true
		}
		record := reflect.New(of).Interface()
		var before, after any
		err := json.Unmarshal(body, record)
		rewritten, _ := json.Marshal(record)
		if err = errors.Join(err, json.Unmarshal(body, &before), json.Unmarshal(rewritten, &after)); err != nil {
			t.Errorf("a stored %s: %v", of, err)
		}
		for _, path := range lost(of.String(), before, after) {
			t.Errorf("%s is lost: a stored field must not be renamed or dropped", path)
		}
		return !t.Failed()
	}
}

func lost(path string, before, after any) (paths []string) {
	switch before := before.(type) {
	case map[string]any:
		fields, _ := after.(map[string]any)
		for name, value := range before {
			paths = append(paths, lost(path+"."+name, value, fields[name])...)
		}
	case []any:
		items, _ := after.([]any)
		if len(items) != len(before) {
			return []string{path}
		}
		for i := range before {
			paths = append(paths, lost(path, before[i], items[i])...)
		}
	default:
		if before != nil && before != after && !reflect.ValueOf(before).IsZero() {
			return []string{path}
		}
	}
	return paths
}

func openFixture(t *testing.T, path string) *Store {
	s := New(t.TempDir())
	unpacked := got(gzip.NewReader(bytes.NewReader(contents(t, path))))(t)
	expect.OK(t, os.WriteFile(s.path, got(io.ReadAll(unpacked))(t), privateFile))
	return s
}

func writeFixture(t *testing.T, path string) {
	s := newStore(t)
	expect.OK(t, s.Update(func(w storage.Writer) error {
		errs := []error{
			w.PutShared(complete[task.Shared]()), w.PutInbox(complete[task.Inbox]()),
			w.PutLessons(complete[[]task.Lesson]()), w.PutCheckHistory("shop", complete[task.CheckHistory]()),
			w.PutDrafts(1, complete[[]task.DraftComment]()), w.PutDiscussion(1, complete[task.Discussion]()),
		}
		for i, state := range fixtureStates {
			stored, transition := complete[task.Task](), complete[task.Transition]()
			stored.ID, stored.State, transition.To = task.ID(i+1), state, state
			errs = append(errs, w.PutTask(stored), w.AddTransition(stored.ID, transition), w.AddNote(stored.ID, complete[task.Note]()))
			if !stored.Open() {
				errs = append(errs, w.Archive(stored.ID))
			}
		}
		for i, status := range fixtureStatuses {
			run := complete[task.Run]()
			run.ID, run.Task, run.Status = task.RunID(i+1), task.ID(i+1), status
			errs = append(errs, w.PutRun(run))
		}
		return errors.Join(errs...)
	}))
	expect.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file := got(os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644))(t)
	packer := gzip.NewWriter(file)
	_, err := packer.Write(contents(t, s.path))
	expect.OK(t, errors.Join(err, packer.Close(), file.Close()))
}

// complete has a value in every field at every depth, so that none is left out of the JSON.
func complete[Record any]() (record Record) {
	fill(reflect.ValueOf(&record).Elem(), "")
	return record
}

// fill goes only once into a type that holds itself. within are the structs around v.
func fill(v reflect.Value, name string, within ...reflect.Type) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(fixtureTime))
	case len(within) > 1 && slices.Contains(within[:len(within)-1], v.Type()):
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), v.Type().Field(i).Name, append(slices.Clip(within), v.Type())...)
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), name, within...)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), name, within...)
	case kind == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, name)
		fill(value, name, within...)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case kind == reflect.String:
		v.SetString("some " + name)
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt(), v.CanUint(), v.CanFloat():
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	default:
		panic(fmt.Sprintf("no made-up value for the %s in %s", v.Type(), name))
	}
}
