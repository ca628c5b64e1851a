package diff

import (
	"iter"
	"strings"

	"pablo/tui/search"
)

// Matching gives the index of each line that has a text, after -1 if the path does.
func (f *File) Matching(s search.Text) iter.Seq[int] {
	return func(yield func(int) bool) {
		if s.Found(f.Path) != nil && !yield(-1) {
			return
		}
		exact := s.Exact()
		for i := range f.Lines {
			text := f.Lines[i].lower
			if exact && text != "" {
				text = f.Lines[i].Text
			}
			if strings.Contains(text, string(s)) && !yield(i) {
				return
			}
		}
	}
}
