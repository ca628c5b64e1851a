// Package lists has what package slices lacks. Nothing here writes to its argument, and no items make a nil list.
package lists

import (
	"slices"
	"strings"
)

// Map converts each item.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := slices.Grow([]To(nil), len(items))
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Filter lists the items that keep accepts.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Find gives the first item that is wanted.
func Find[T any](items []T, wanted func(T) bool) (none T, found bool) {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i], true
	}
	return none, false
}

// Union adds the items that a short list lacks.
func Union[T comparable](have []T, more ...T) []T {
	have = slices.Clip(have)
	for _, item := range more {
		if !slices.Contains(have, item) {
			have = append(have, item)
		}
	}
	return have
}

// Distinct keeps the first of each in a short list.
func Distinct[T comparable](items []T) []T { return Union(nil, items...) }

// ContainsFold is slices.Contains in any letter case.
func ContainsFold(names []string, wanted string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
}
