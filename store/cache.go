package store

import (
	"bytes"
	"hash/maphash"
	"reflect"
	"sync"

	"pablo/core/task"
)

// taskCache holds the open tasks as they were last decoded. Decoding is most of what a poll or a frame would cost,
// and few tasks change between reads. It is keyed by a hash of the stored bytes, so it cannot be out of date,
// whichever process has written.
type taskCache struct {
	mu      sync.Mutex
	decoded map[digest]*task.Task
}

type digest uint64

var digestSeed = maphash.MakeSeed()

// tasks reads those that are not archived, and forgets any others.
func (c *taskCache) tasks(t *transaction) ([]task.Task, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var stored, unknown []digest
	var bodies [][]byte
	err := t.walk(kindTask.key(), kindTask.key(), func(_ key, body []byte) bool {
		sum := digest(maphash.Bytes(digestSeed, body))
		stored = append(stored, sum)
		if c.decoded[sum] == nil {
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
	if len(unknown) > 0 || len(stored) != len(c.decoded) {
		c.renew(stored, unknown, fresh)
	}
	tasks := make([]task.Task, len(stored))
	for i, sum := range stored {
		tasks[i] = *c.decoded[sum]
		deepCopy(reflect.ValueOf(&tasks[i]).Elem())
	}
	return tasks, nil
}

func (c *taskCache) renew(stored, unknown []digest, fresh []*task.Task) {
	kept := make(map[digest]*task.Task, len(stored))
	for _, sum := range stored {
		kept[sum] = c.decoded[sum]
	}
	for i, sum := range unknown {
		kept[sum] = fresh[i]
	}
	c.decoded = kept
}

// deepCopy replaces all that a value points to with copies, so that the caller may change it. A pull request's
// checks stay shared: they are the bulk of a task, and are only ever replaced whole.
func deepCopy(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				deepCopy(field)
			}
		}
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(deepCopyOf(v.Elem()).Addr())
		}
	case reflect.Slice:
		if v.IsNil() || v.Type() == reflect.TypeFor[[]task.Check]() {
			v.SetCap(v.Len())
			return
		}
		copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range reflect.Copy(copied, v) {
			deepCopy(copied.Index(i))
		}
		v.Set(copied)
	case reflect.Map:
		if !v.IsNil() {
			copied := reflect.MakeMapWithSize(v.Type(), v.Len())
			for name, value := range v.Seq2() {
				copied.SetMapIndex(name, deepCopyOf(value))
			}
			v.Set(copied)
		}
	default:
	}
}

func deepCopyOf(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	deepCopy(copied)
	return copied
}
