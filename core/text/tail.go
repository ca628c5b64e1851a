package text

import (
	"cmp"
	"slices"
	"strings"
)

// Tail is a writer that keeps only the end of what it is given.
type Tail struct {
	most int
	kept []byte
	cut  bool
}

// NewTail keeps at most that many bytes.
func NewTail(most int) *Tail { return &Tail{most: most} }

func (t *Tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - t.most; extra > 0 {
		t.kept, t.cut = slices.Delete(t.kept, 0, extra), true
	}
	return len(p), nil
}

// Cut reports whether anything was dropped.
func (t *Tail) Cut() bool { return t.cut }

// Lines is what was kept. It starts with a whole line, if it has one.
func (t *Tail) Lines() string {
	kept := string(t.kept)
	if _, whole, _ := strings.Cut(kept, "\n"); t.cut {
		return cmp.Or(whole, kept)
	}
	return kept
}
