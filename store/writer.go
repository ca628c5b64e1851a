package store

import (
	"encoding/json"
	"fmt"

	"pablo/core/storage"
	"pablo/core/task"
)

type writer struct {
	reader
	counters counters
	// milestone is set by a change that no poll would bring back, and that is therefore worth a backup.
	milestone bool
}

var _ storage.Writer = (*writer)(nil)

func newWriter(r reader, floor counters) (*writer, error) {
	stored, _, err := get[counters](r.tx, kindCounters.key())
	return &writer{reader: r, counters: stored.atLeast(floor)}, err
}

func (w *writer) commit() error {
	w.counters.Commit++
	if err := put(w, kindCounters.key(), w.counters); err != nil {
		return err
	}
	return w.tx.commit()
}

func (w *writer) next(counter *int) int {
	*counter++
	w.tx.changed = true
	return *counter
}

func (w *writer) NextTaskID() (task.ID, error) { return task.ID(w.next(&w.counters.Task)), nil }

func (w *writer) NextRunID() (task.RunID, error) { return task.RunID(w.next(&w.counters.Run)), nil }

func (w *writer) PutTask(t task.Task) error {
	if t.ID < 1 {
		return fmt.Errorf("store the task %q: it has no id", t.Title)
	}
	w.counters.Task = max(w.counters.Task, int(t.ID))
	if _, err := w.tx.remove(kindArchived.key(int(t.ID))); err != nil {
		return err
	}
	return put(w, kindTask.key(int(t.ID)), t)
}

func (w *writer) Archive(id task.ID) error {
	if _, err := w.tx.remove(kindDiscussion.key(int(id))); err != nil {
		return err
	}
	body, err := w.tx.remove(kindTask.key(int(id)))
	if err != nil {
		return err
	}
	if body == nil {
		_, err := w.Task(id)
		return err
	}
	return w.write(kindArchived.key(int(id)), body)
}

func (w *writer) AddTransition(id task.ID, transition task.Transition) error {
	return put(w, kindTransition.key(int(id), w.next(&w.counters.Entry)), transition)
}

func (w *writer) AddNote(id task.ID, note task.Note) error {
	return put(w, kindNote.key(int(id), w.next(&w.counters.Entry)), note)
}

func (w *writer) PutRun(run task.Run) error {
	if run.ID < 1 {
		return fmt.Errorf("store a run of %s: it has no id", run.Name)
	}
	id := int(run.ID)
	w.counters.Run = max(w.counters.Run, id)
	old, found, err := get[task.Run](w.tx, kindRun.key(id))
	if err != nil {
		return err
	}
	if found && old.Task != run.Task {
		return fmt.Errorf("store run %d for task %d: it belongs to task %d", id, run.Task, old.Task)
	}
	w.milestone = w.milestone || old.Status != run.Status
	if err := put(w, kindRun.key(id), run); err != nil {
		return err
	}
	if err := put(w, kindRunOfTask.key(int(run.Task), id), id); err != nil {
		return err
	}
	if run.Status.Active() {
		return put(w, kindActiveRun.key(id), id)
	}
	_, err = w.tx.remove(kindActiveRun.key(id))
	return err
}

func (w *writer) PutShared(shared task.Shared) error { return putSingle(w, kindShared, shared) }

func (w *writer) PutInbox(inbox task.Inbox) error { return putSingle(w, kindInbox, inbox) }

func (w *writer) PutLessons(lessons []task.Lesson) error { return put(w, kindLessons.key(), lessons) }

func (w *writer) write(k key, body []byte) error {
	added, err := w.tx.write(k, body)
	w.milestone = w.milestone || added
	return err
}

func put[Record any](w *writer, k key, record Record) error {
	body, err := json.Marshal(record)
	if err != nil {
		return fmt.Errorf("store a %T: %w", record, err)
	}
	return w.write(k, body)
}

// putSingle stores a record that reads as zero while it is absent, so that putting that zero back changes nothing.
func putSingle[Record any](w *writer, of kind, record Record) error {
	if body, err := json.Marshal(record); err == nil && string(body) == "{}" {
		_, err := w.tx.remove(of.key())
		return err
	}
	return put(w, of.key(), record)
}
