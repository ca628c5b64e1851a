package store

import (
	"bytes"
	"hash/maphash"
	"reflect"
	"sync"

	"pablo/core/task"
)

// memos are the records that every view reads, as they were last decoded. Decoding them is most of what a poll and a
// frame would cost, and few change from one read to the next.
type memos struct {
	tasks memo[task.Task]
	inbox memo[task.Inbox]
}

// memo goes by a hash of what is stored now, so it cannot be out of date, whichever process has written.
type memo[Record any] struct {
	mu      sync.Mutex
	decoded map[digest]*Record
}

type digest uint64

var digestSeed = maphash.MakeSeed()

// list reads the records under a prefix, and forgets any others.
func (m *memo[Record]) list(t *transaction, prefix key) ([]Record, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var stored, unknown []digest
	var bodies [][]byte
	err := t.walk(prefix, prefix, func(_ key, body []byte) bool {
		sum := digest(maphash.Bytes(digestSeed, body))
		if stored = append(stored, sum); m.decoded[sum] == nil {
			unknown, bodies = append(unknown, sum), append(bodies, bytes.Clone(body))
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	fresh := make([]*Record, len(bodies))
	if err := decodeInto(bodies, func(i int) *Record { fresh[i] = new(Record); return fresh[i] }); err != nil {
		return nil, err
	}
	if len(unknown) > 0 || len(stored) != len(m.decoded) {
		m.renew(stored, unknown, fresh)
	}
	records := make([]Record, len(stored))
	for i, sum := range stored {
		records[i] = *m.decoded[sum]
		detach(reflect.ValueOf(&records[i]).Elem())
	}
	return records, nil
}

func (m *memo[Record]) renew(stored, unknown []digest, fresh []*Record) {
	kept := make(map[digest]*Record, len(stored))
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
