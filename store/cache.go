package store

import (
	"bytes"
	"hash/maphash"
	"reflect"
	"slices"
	"sync"

	"pablo/core/task"
)

// taskCache holds the open tasks as they were last decoded. Decoding is most of what a poll or a frame would cost,
// and few tasks change between reads. It is keyed by a hash of the stored bytes, so it cannot be out of date,
// whichever process has written.
type taskCache struct {
	mu sync.Mutex
	// decoded is replaced and never edited, since readers share it. sums has the digest of each.
	decoded []task.Task
	sums    []digest
}

type digest uint64

var digestSeed = maphash.MakeSeed()

// peek reads those that are not archived, and forgets any others.
func (c *taskCache) peek(t *transaction) ([]task.Task, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := make(map[digest]*task.Task, len(c.sums))
	for i, sum := range c.sums {
		known[sum] = &c.decoded[i]
	}
	var sums []digest
	var unknown []int
	var bodies [][]byte
	err := t.walk(kindTask.key(), kindTask.key(), func(_ key, body []byte) bool {
		sum := digest(maphash.Bytes(digestSeed, body))
		if known[sum] == nil {
			unknown, bodies = append(unknown, len(sums)), append(bodies, bytes.Clone(body))
		}
		sums = append(sums, sum)
		return true
	})
	if err != nil {
		return nil, err
	}
	if slices.Equal(sums, c.sums) {
		return c.decoded, nil
	}
	tasks := make([]task.Task, len(sums))
	for i, sum := range sums {
		if same := known[sum]; same != nil {
			tasks[i] = *same
		}
	}
	if err := decodeInto(bodies, func(i int) *task.Task { return &tasks[unknown[i]] }); err != nil {
		return nil, err
	}
	c.decoded, c.sums = tasks, sums
	return tasks, nil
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
