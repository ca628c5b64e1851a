package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"sync"

	"pablo/core/fault"
	"pablo/core/task"
)

type reader struct {
	tx    *transaction
	cache *taskCache
}

func (r reader) PeekTasks() ([]task.Task, error) { return r.cache.peek(r.tx) }

func (r reader) Tasks() ([]task.Task, error) {
	tasks, err := r.PeekTasks()
	deepCopy(reflect.ValueOf(&tasks).Elem())
	return tasks, err
}

func (r reader) TaskCount() (count int, _ error) {
	err := r.tx.walk(kindTask.key(), kindTask.key(), func(key, []byte) bool { count++; return true })
	return count, err
}

func (r reader) Archived() ([]task.Task, error) { return list[task.Task](r.tx, kindArchived.key()) }

func (r reader) Task(id task.ID) (task.Task, error) {
	for _, place := range []kind{kindTask, kindArchived} {
		if t, found, err := get[task.Task](r.tx, place.key(int(id))); found || err != nil {
			return t, err
		}
	}
	return task.Task{}, fmt.Errorf("task %d: %w", id, fault.ErrNotFound)
}

func (r reader) History(id task.ID) ([]task.Transition, error) {
	return list[task.Transition](r.tx, kindTransition.key(int(id)))
}

func (r reader) Notes(id task.ID) ([]task.Note, error) {
	return list[task.Note](r.tx, kindNote.key(int(id)))
}

func (r reader) Run(id task.RunID) (task.Run, error) {
	run, found, err := get[task.Run](r.tx, kindRun.key(int(id)))
	if err == nil && !found {
		err = fmt.Errorf("run %d: %w", id, fault.ErrNotFound)
	}
	return run, err
}

func (r reader) Runs(limit int) ([]task.Run, error) {
	from, err := r.tx.startOfLast(kindRun, limit)
	if err != nil {
		return nil, err
	}
	return listFrom[task.Run](r.tx, from, kindRun.key())
}

func (r reader) RunsOf(id task.ID) ([]task.Run, error) { return r.indexed(kindRunOfTask.key(int(id))) }

func (r reader) ActiveRuns() ([]task.Run, error) { return r.indexed(kindActiveRun.key()) }

func (r reader) indexed(index key) ([]task.Run, error) {
	ids, err := list[task.RunID](r.tx, index)
	if err != nil {
		return nil, err
	}
	runs := make([]task.Run, len(ids))
	for i, id := range ids {
		runs[i], err = r.Run(id)
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

func (r reader) Shared() (task.Shared, error) {
	shared, _, err := get[task.Shared](r.tx, kindShared.key())
	return shared, err
}

func (r reader) Inbox() (task.Inbox, error) {
	inbox, _, err := get[task.Inbox](r.tx, kindInbox.key())
	return inbox, err
}

func (r reader) Lessons() ([]task.Lesson, error) {
	lessons, _, err := get[[]task.Lesson](r.tx, kindLessons.key())
	return lessons, err
}

func get[Record any](t *transaction, k key) (record Record, found bool, err error) {
	body, err := t.body(k)
	if err != nil || body == nil {
		return record, false, err
	}
	return record, true, decode(body, &record)
}

func list[Record any](t *transaction, prefix key) ([]Record, error) {
	return listFrom[Record](t, prefix, prefix)
}

func listFrom[Record any](t *transaction, from, prefix key) ([]Record, error) {
	var bodies [][]byte
	err := t.walk(from, prefix, func(_ key, body []byte) bool {
		bodies = append(bodies, bytes.Clone(body))
		return true
	})
	if err != nil {
		return nil, err
	}
	records := make([]Record, len(bodies))
	if err := decodeInto(bodies, func(i int) *Record { return &records[i] }); err != nil {
		return nil, err
	}
	return records, nil
}

// decodeInto shares the work among the processors, since it is most of what a large board's first frame waits for.
func decodeInto[Record any](bodies [][]byte, place func(i int) *Record) error {
	const fewestEach = 64
	failures := make([]error, min(runtime.GOMAXPROCS(0), 1+len(bodies)/fewestEach))
	var decoding sync.WaitGroup
	for worker := range failures {
		decoding.Go(func() {
			for i := worker; i < len(bodies) && failures[worker] == nil; i += len(failures) {
				failures[worker], bodies[i] = decode(bodies[i], place(i)), nil
			}
		})
	}
	decoding.Wait()
	return cmp.Or(failures...)
}

// decode's error does not count as damage, since the checksum has shown that these bytes are what was written.
func decode[Record any](body []byte, record *Record) error {
	if err := json.Unmarshal(body, record); err != nil {
		return fmt.Errorf("read a stored %T, which another version of pablo may have written: %w", *record, err)
	}
	return nil
}
