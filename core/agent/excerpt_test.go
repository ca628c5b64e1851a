package agent_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"pablo/core/agent"
	"pablo/core/expect"
)

func excerpt(t *testing.T, excerpter *agent.Excerpter, limit int, parts ...string) string {
	t.Helper()
	for _, part := range parts {
		if _, err := io.WriteString(excerpter, part); err != nil {
			t.Fatal(err)
		}
	}
	got := excerpter.String()
	if len(got) > limit || !utf8.ValidString(got) {
		t.Errorf("%d bytes: %.200q", len(got), got)
	}
	return got
}

func numbered(format string, n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, format+"\n", i)
	}
	return lines.String()
}

func TestHeadExcerpter(t *testing.T) {
	t.Parallel()
	if got := excerpt(t, agent.NewHeadExcerpter(100), 100, "+one\n+t", "wo\n"); got != "+one\n+two" {
		t.Errorf("got %q", got)
	}
	diff := "diff --git a/first b/first\n" + numbered("+line %d", 5000) + "diff --git a/last b/last\n+unseen\n"
	got := excerpt(t, agent.NewHeadExcerpter(1000), 1000, diff)
	expect.Contains(t, got, "a/first b/first\n+line 0\n", "lines left out", "a/last b/last")
	expect.Lacks(t, got, "unseen")
	excerpt(t, agent.NewHeadExcerpter(0), 0, diff)
}
