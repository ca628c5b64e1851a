package diff

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Search is text to look for. Letter case matters only if it has a capital.
type Search string

// Exact reports whether letter case matters.
func (s Search) Exact() bool { return strings.ContainsFunc(string(s), unicode.IsUpper) }

// Lower is a text in small letters, with each at the byte where it was.
func Lower(text string) string {
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, text)
}

// Found says which bytes of a text match. It is nil if none does.
func (s Search) Found(text string) (found []bool) {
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
