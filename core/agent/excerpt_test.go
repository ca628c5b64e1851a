package agent_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"pablo/core/agent"
)

func excerpt(t *testing.T, excerpter agent.Excerpter, limit int, parts ...string) string {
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

func logExcerpt(t *testing.T, parts ...string) string {
	t.Helper()
	return excerpt(t, agent.NewLogExcerpter(), 12<<10, parts...)
}

func numbered(format string, n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, format+"\n", i)
	}
	return lines.String()
}

func TestAShortLogLosesOnlyTheRunnersNoise(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	for _, line := range []string{
		"##[group]Run make test", "shell: /bin/sh", "env:", "  COLOUR: no", "##[endgroup]", "", "go: downloading example.com/tea v1.0.0",
		"\tkettle_test.go:9: lukewarm", "##[error]Exit code 2.", "Post job cleanup.", "[command]git config", "Tidying up",
	} {
		log.WriteString("unit\tTest\t2030-01-02T03:04:05.1234567Z " + line + "\n")
	}
	got := logExcerpt(t, "2030-01-02T03:04:05Z Starting\nplain\tline\twith tabs\n", log.String())
	if want := "Starting\nplain\tline\twith tabs\nRun make test\n\tkettle_test.go:9: lukewarm\n##[error]Exit code 2."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFailureIsFoundAnywhere(t *testing.T) {
	t.Parallel()
	const failure = "just before\n--- FAIL: TestBoil\n    kettle_test.go:9: lukewarm\n"
	for _, filler := range []string{"compiling unit %d", "ERROR retrying request %d", "--- PASS: TestFAILover%d", "error: no cup %d"} {
		noise := numbered(filler, 10_000)
		for _, parts := range [][]string{{failure, noise}, {noise, failure, noise}} {
			contains(t, logExcerpt(t, append(parts, "the last line")...), failure, "lines left out", "the last line")
		}
	}
}

func TestOfManyFailuresTheFirstAndLastAreKept(t *testing.T) {
	t.Parallel()
	var parts []string
	for i := range 500 {
		parts = append(parts, "--- FAIL: Test"+string(rune('a'+i/26))+string(rune('a'+i%26))+"\n", numbered("detail %d", 30))
	}
	contains(t, logExcerpt(t, append(parts, numbered("summary %d", 2000))...), parts[0], parts[len(parts)-2], "summary 1999")
}

func TestSimilarErrorsAreKeptWhileThereIsRoom(t *testing.T) {
	t.Parallel()
	noise := numbered("compiling unit %d", 2000)
	contains(t, logExcerpt(t, "error: cup 1\n", noise, "error: cup 2\n", noise), "cup 1", "cup 2")
}

func TestALongLineKeepsItsError(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat("語", 5000)
	contains(t, logExcerpt(t, padding, "Error: lukewarm", padding+"\n", strings.Repeat("x", 1<<20)), "Error: lukewarm")
}

func TestHeadExcerpter(t *testing.T) {
	t.Parallel()
	if got := excerpt(t, agent.NewHeadExcerpter(100), 100, "+one\n+t", "wo\n"); got != "+one\n+two" {
		t.Errorf("got %q", got)
	}
	diff := "diff --git a/first b/first\n" + numbered("+line %d", 5000) + "diff --git a/last b/last\n+unseen\n"
	got := excerpt(t, agent.NewHeadExcerpter(1000), 1000, diff)
	contains(t, got, "a/first b/first\n+line 0\n", "lines left out", "a/last b/last")
	lacks(t, got, "unseen")
	excerpt(t, agent.NewHeadExcerpter(0), 0, diff)
}
