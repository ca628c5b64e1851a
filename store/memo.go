package store

import (
	"bytes"
	"hash/maphash"
	"reflect"
	"sync"

	"pablo/core/task"
)

// memo is the tasks that every view reads, as they were last decoded. Decoding them is most of what a poll and a
// frame would cost, and few change from one read to the next. It goes by a hash of what is stored now, so it cannot
// be out of date, whichever process has written.
type memo struct {
	mu      sync.Mutex
	decoded map[digest]*task.Task
}

type digest uint64

var digestSeed = maphash.MakeSeed()

// tasks reads those that are not archived, and forgets any others.
func (m *memo) tasks(t *transaction) ([]task.Task, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var stored, unknown []digest
	var bodies [][]byte
	err := t.walk(kindTask.key(), kindTask.key(), func(_ key, body []byte) bool {
		sum := digest(maphash.Bytes(digestSeed, body))
		stored = append(stored, sum)
		if m.decoded[sum] == nil {
			unknown, bodies = append(unknown, sum), append(bodies, bytes.Clone(body))
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	fresh := make([]*task.Task, len(bodies))
	if err := decodeInto(bodies, func(i int) *task.Task { fresh[i] = new(task.Task); return fresh[i] }); err != nil {
		return nil, err
	}
	if len(unknown) > 0 || len(stored) != len(m.decoded) {
		m.renew(stored, unknown, fresh)
	}
	tasks := make([]task.Task, len(stored))
	for i, sum := range stored {
		tasks[i] = *m.decoded[sum]
		detach(reflect.ValueOf(&tasks[i]).Elem())
	}
	return tasks, nil
}

func (m *memo) renew(stored, unknown []digest, fresh []*task.Task) {
	kept := make(map[digest]*task.Task, len(stored))
	for _, sum := range stored {
		kept[sum] = m.decoded[sum]
	}
	for i, sum := range unknown {
		kept[sum] = fresh[i]
	}
	m.decoded = kept
}

// detach replaces all that a value points to with copies, so that its holder may change it. A pull request's checks
// stay shared: they are the bulk of a task, and facts that are only ever replaced whole.
func detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				detach(field)
			}
		}
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(detached(v.Elem()).Addr())
		}
	case reflect.Slice:
		if v.IsNil() || v.Type() == reflect.TypeFor[[]task.Check]() {
			v.SetCap(v.Len())
			return
		}
		copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range reflect.Copy(copied, v) {
			detach(copied.Index(i))
		}
		v.Set(copied)
	case reflect.Map:
		if !v.IsNil() {
			copied := reflect.MakeMapWithSize(v.Type(), v.Len())
			for name, value := range v.Seq2() {
				copied.SetMapIndex(name, detached(value))
			}
			v.Set(copied)
		}
	default:
	}
}

func detached(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	detach(copied)
	return copied
}
