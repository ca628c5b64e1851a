package simulation

import (
	"reflect"
	"sync"
	"time"
)

func deepCopy[T any](record T) *T {
	detach(reflect.ValueOf(&record).Elem())
	return &record
}

// detach replaces all that a value shares by copies. What is empty becomes nil, as it does in the file.
func detach(v reflect.Value) {
	if detacher := detacherOf(v.Type()); detacher != nil {
		detacher(v)
	}
}

// detachers are worked out once for each type, since copying is much of what a seed costs.
var detachers sync.Map

// detacherOf is nil for a type that shares nothing.
func detacherOf(t reflect.Type) func(reflect.Value) {
	known, found := detachers.Load(t)
	if !found {
		known, _ = detachers.LoadOrStore(t, newDetacher(t))
	}
	return known.(func(reflect.Value))
}

func newDetacher(t reflect.Type) func(reflect.Value) {
	switch kind := t.Kind(); {
	case kind == reflect.Struct && t != reflect.TypeFor[time.Time]():
		return structDetacher(t)
	case kind == reflect.Pointer:
		inner := elemDetacher(t)
		return func(v reflect.Value) {
			if !v.IsNil() {
				own := reflect.New(t.Elem())
				own.Elem().Set(v.Elem())
				if detacher := inner(); detacher != nil {
					detacher(own.Elem())
				}
				v.Set(own)
			}
		}
	case kind == reflect.Slice:
		return sliceDetacher(t)
	case kind == reflect.Map:
		return mapDetacher(t)
	}
	return nil
}

func structDetacher(t reflect.Type) func(reflect.Value) {
	type sharing struct {
		index  int
		detach func(reflect.Value)
	}
	var fields []sharing
	for i := range t.NumField() {
		if detacher := detacherOf(t.Field(i).Type); detacher != nil {
			fields = append(fields, sharing{i, detacher})
		}
	}
	if len(fields) == 0 {
		return nil
	}
	return func(v reflect.Value) {
		for _, field := range fields {
			field.detach(v.Field(field.index))
		}
	}
}

// elemDetacher waits for its first use, since a type may hold itself.
func elemDetacher(t reflect.Type) func() func(reflect.Value) {
	return sync.OnceValue(func() func(reflect.Value) { return detacherOf(t.Elem()) })
}

func sliceDetacher(t reflect.Type) func(reflect.Value) {
	inner := elemDetacher(t)
	return func(v reflect.Value) {
		length := v.Len()
		if length == 0 {
			v.SetZero()
			return
		}
		v.SetCap(length)
		v.Grow(1) // which moves it
		if detacher := inner(); detacher != nil {
			for i := range length {
				detacher(v.Index(i))
			}
		}
	}
}

func mapDetacher(t reflect.Type) func(reflect.Value) {
	inner := elemDetacher(t)
	return func(v reflect.Value) {
		if v.Len() == 0 {
			v.SetZero()
			return
		}
		own, key, value := reflect.MakeMap(t), reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		for entry := v.MapRange(); entry.Next(); {
			key.SetIterKey(entry)
			value.SetIterValue(entry)
			if detacher := inner(); detacher != nil {
				detacher(value)
			}
			own.SetMapIndex(key, value)
		}
		v.Set(own)
	}
}
