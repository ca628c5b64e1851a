package send

import (
	"strings"
	"testing"
)

func TestReplaceLines(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reviewed, local string
		from, to        int
		proposed        []string
		want, refusal   string
	}{
		"one line by two":            {reviewed: "a\nb\nc\n", from: 1, to: 2, proposed: []string{"x", "y"}, want: "a\nx\ny\nc\n"},
		"no lines delete":            {reviewed: "a\nb\nc\n", from: 0, to: 2, want: "c\n"},
		"an empty line is a line":    {reviewed: "a\nb\n", from: 0, to: 1, proposed: []string{""}, want: "\nb\n"},
		"CRLF stays":                 {reviewed: "a\r\nb", from: 1, to: 2, proposed: []string{"x", "y"}, want: "a\r\nx\r\ny"},
		"one of many like lines":     {reviewed: "}\n}\n}\n", from: 1, to: 2, proposed: []string{"x"}, want: "}\nx\n}\n"},
		"moved, and told by context": {reviewed: "a\n}\nb\n}\n", local: "new\na\n}\nb\n}\n", from: 3, to: 4, proposed: []string{"x"}, want: "new\na\n}\nb\nx\n"},
		"beside another change":      {reviewed: "a\nb\nc\n", local: "A\nb\nC\n", from: 1, to: 2, proposed: []string{"x"}, want: "A\nx\nC\n"},
		"changed, with a twin left":  {reviewed: "a\n}\nb\n}\n", local: "a\n}\nb\n]\n", from: 3, to: 4, proposed: []string{"x"}, refusal: "have changed"},
		"past the end":               {reviewed: "a\n", from: 1, to: 2, refusal: "past the end"},
		"no change":                  {reviewed: "a\n", from: 0, to: 1, proposed: []string{"a"}, refusal: "already"},
	} {
		if c.local == "" {
			c.local = c.reviewed
		}
		got, err := replaceLines(c.reviewed, c.local, c.from, c.to, c.proposed)
		if got != c.want || (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %q, %v; want %q, %q", name, got, err, c.want, c.refusal)
		}
	}
}
