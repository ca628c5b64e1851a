package web

import (
	"cmp"
	"slices"
	"strings"
)

// tail is a writer that keeps the end.
type tail struct {
	kept []byte
	Cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 32 << 10
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - most; extra > 0 {
		t.kept, t.Cut = slices.Delete(t.kept, 0, extra), true
	}
	return len(p), nil
}

// Text starts with a whole line, if it has one.
func (t *tail) Text() string {
	text := string(t.kept)
	if _, whole, _ := strings.Cut(text, "\n"); t.Cut {
		return cmp.Or(whole, text)
	}
	return text
}
