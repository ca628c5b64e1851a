package harness_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"pablo/adapters/harness"
	"pablo/core/agent"
)

type note struct{ Text, After string }

func decode(t *testing.T, stream string) (notes []note, logged []string) {
	t.Helper()
	lines := harness.JSONLines(
		func(event agent.Event) { logged = append(logged, agent.LogLine(event)) },
		func(n note) { notes = append(notes, n) },
	)
	if _, err := io.WriteString(lines, stream); err != nil {
		t.Fatal(err)
	}
	if err := lines.Close(); err != nil {
		t.Fatal(err)
	}
	return notes, logged
}

func TestOtherLinesAreLoggedAndDoNotUpsetTheNext(t *testing.T) {
	t.Parallel()
	notes, logged := decode(t, "a plugin says \"hello\n\n"+`{"Text":"one"}`+"\r\n"+`{"Text":"two"}`)
	if !slices.Equal(notes, []note{{Text: "one"}, {Text: "two"}}) || !slices.Equal(logged, []string{`a plugin says "hello`}) {
		t.Errorf("notes %q, logged %q", notes, logged)
	}
}

func TestALongStringLosesOnlyItsMiddle(t *testing.T) {
	t.Parallel()
	for _, filler := range []string{"x", `\"`, `\\`, `\u00e9`, "語", `u\n語\\u`} {
		notes, logged := decode(t, `{"Text":"start`+strings.Repeat(filler, 400_000)+`end","After":"kept"}`+"\n")
		if len(notes) != 1 {
			t.Fatalf("%s: not decoded: %.80q", filler, logged)
		}
		got := notes[0]
		if !strings.HasPrefix(got.Text, "start") || !strings.HasSuffix(got.Text, "end") || got.After != "kept" ||
			len(got.Text) > 200<<10 || strings.ContainsRune(got.Text, '\uFFFD') {
			t.Errorf("%s: %d bytes, then %q", filler, len(got.Text), got.After)
		}
	}
}

func TestALineThatCannotBeShortenedIsSkipped(t *testing.T) {
	t.Parallel()
	notes, logged := decode(t, "["+strings.Repeat("1,", 5<<20)+"1]\n"+`{"Text":"next"}`)
	if len(notes) != 1 || len(logged) != 1 || len(logged[0]) > harness.MaxLine {
		t.Errorf("%d notes, %d logged", len(notes), len(logged))
	}
}
