// Package search finds what the user has typed, in a diff or a log.
package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text is what to look for. Letter case matters only if it has a capital.
type Text string

// AnyCase is a Text that matches in any letter case.
func AnyCase(typed string) Text { return Text(Lower(typed)) }

// Exact reports whether letter case matters.
func (s Text) Exact() bool { return strings.ContainsFunc(string(s), unicode.IsUpper) }

// Lower is a text in small letters, with each at the byte where it was.
func Lower(text string) string {
	if utf8.RuneCountInString(text) == len(text) {
		return strings.ToLower(text) // which is far quicker
	}
	return strings.Map(func(r rune) rune {
		if small := unicode.ToLower(r); utf8.RuneLen(small) == utf8.RuneLen(r) {
			return small
		}
		return r
	}, text)
}

// Found says which bytes of a text match. It is nil if none does.
func (s Text) Found(text string) (found []bool) {
	if s == "" {
		return nil
	}
	if !s.Exact() {
		text = Lower(text)
	}
	for at := 0; ; {
		i := strings.Index(text[at:], string(s))
		if i < 0 {
			return found
		}
		if found == nil {
			found = make([]bool, len(text))
		}
		for j := range len(s) {
			found[at+i+j] = true
		}
		at += i + len(s)
	}
}

// Matches are the places that have a text, in their order.
type Matches[Place interface{ Compare(Place) int }] []Place

// Index is the position of the first that is not before a place, and whether it is that place.
func (m Matches[Place]) Index(at Place) (int, bool) {
	return slices.BinarySearchFunc(m, at, func(a, b Place) int { return a.Compare(b) })
}

// Next goes round the ends. With a direction of zero, it may be the place itself.
func (m Matches[Place]) Next(from Place, direction int) Place {
	i, there := m.Index(from)
	if there || direction < 0 {
		i += direction
	}
	return m[(i+len(m))%len(m)]
}
