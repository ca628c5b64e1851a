package diff

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Search is text to look for. Letter case matters only if it has a capital.
type Search string

func (s Search) exact() bool { return strings.ContainsFunc(string(s), unicode.IsUpper) }

// lower is a text in small letters, with each at the byte where it was.
func lower(text string) string {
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
func (s Search) Found(text string) (found []bool) {
	if s == "" {
		return nil
	}
	if !s.exact() {
		text = lower(text)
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

// In gives the index of each of a file's lines that matches, after -1 if its path does.
func (s Search) In(file *File) iter.Seq[int] {
	return func(yield func(int) bool) {
		if s.Found(file.Path) != nil && !yield(-1) {
			return
		}
		exact := s.exact()
		for i := range file.Lines {
			text := file.Lines[i].lower
			if exact && text != "" {
				text = file.Lines[i].Text
			}
			if strings.Contains(text, string(s)) && !yield(i) {
				return
			}
		}
	}
}
