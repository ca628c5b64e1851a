package text_test

import (
	"io"
	"testing"

	"pablo/core/text"
)

func TestATailKeepsWholeLinesOfTheEnd(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		writes []string
		want   string
		cut    bool
	}{
		{[]string{"one\n", "two\n"}, "one\ntwo\n", false},
		{[]string{"one\ntwo\n", "three\n"}, "three\n", true},
		{[]string{"a line that is too long"}, "too long", true},
	} {
		tail := text.NewTail(8)
		for _, s := range c.writes {
			_, _ = io.WriteString(tail, s)
		}
		if tail.Lines() != c.want || tail.Cut() != c.cut {
			t.Errorf("%q left %q, cut: %t", c.writes, tail.Lines(), tail.Cut())
		}
	}
}
