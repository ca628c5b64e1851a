package cells_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"pablo/tui/cells"
)

func TestSafeLeavesWhatEveryTerminalMeasuresAlike(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"在庫 🔨 café e\u0301":         "在庫 🔨 café e\u0301",
		"a\x1b]2;title\ab\x1b[31mc": "abc",
		"⚠\ufe0f 1\ufe0f\u20e3":     "⚠ 1",
		"👍🏽":                        "👍",
		"👩🏽\u200d💻 👨\u200d👩\u200d👧": "👩 👨",
		"new 🩷 old 🧪":               "new  old 🧪",
		"🇫🇷":                        "FR",
		"soft\u00adhyphen\u200b":    "softhyphen",
		"a\tb\n在\tc\t":              "a   b\n在  c   ",
	} {
		if got := cells.Safe(given); got != want {
			t.Errorf("Safe(%+q) = %+q, want %+q", given, got, want)
		}
	}
	if got := cells.Line(" two\n\tlines "); got != "two lines" {
		t.Errorf("Line = %q", got)
	}
}

func TestFit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		given          string
		width          int
		ellipsis, want string
	}{
		{"abc", 5, "…", "abc  "}, {"abc", 3, "…", "abc"}, {"abcdef", 4, "…", "abc…"}, {"在庫同期", 4, "…", "在… "},
		{"abcdef", 2, "...", "ab"}, {"abc", 0, "…", ""}, {"abc", -4, "…", ""},
		{"\x1b[1mabcdef\x1b[0m", 3, "…", "\x1b[1mab…\x1b[0m"},
	} {
		if got := cells.Fit(c.given, c.width, c.ellipsis); got != c.want {
			t.Errorf("Fit(%q, %d) = %q, want %q", c.given, c.width, got, c.want)
		}
	}
	if got := cells.FitRight("ab", 4, "…"); got != "  ab" {
		t.Errorf("FitRight = %q", got)
	}
}

func TestWrap(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		given string
		width int
		want  []string
	}{
		{"one two three", 7, []string{"one two", "three"}},
		{"one\n\n  two", 7, []string{"one", "", "  two"}},
		{"a --long-flag", 6, []string{"a", "--long", "-flag"}},
		{"a 在庫同期", 6, []string{"a 在庫", "同期"}},
		{"\x1b[1mone two\x1b[0m x", 5, []string{"\x1b[1mone\x1b[0m", "\x1b[1mtwo\x1b[0m x"}},
		{"在", 1, []string{"?"}},
		{"one", 0, nil},
	} {
		if diff := cmp.Diff(c.want, cells.Wrap(c.given, c.width)); diff != "" {
			t.Errorf("Wrap(%q, %d): %s", c.given, c.width, diff)
		}
	}
	if diff := cmp.Diff([]string{"  if ", "a  b"}, cells.Break("  if a  b", 5)); diff != "" {
		t.Error(diff)
	}
}

func TestAnyTextFitsAnyWidthAndWrappingLosesNone(t *testing.T) {
	t.Parallel()
	parts := rapid.OneOf(rapid.SampledFrom([]string{" ", "   ", "word", "在庫", "👍🏽", "\n", "\t", "e\u0301", "कि", "ﾊﾟ"}), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		s := cells.Safe(strings.Join(rapid.SliceOf(parts).Draw(t, "parts"), ""))
		width := rapid.IntRange(-2, 30).Draw(t, "width")
		if fitted := cells.Fit(cells.Line(s), width, "…"); cells.Width(fitted) != max(0, width) {
			t.Fatalf("Fit gave %+q", fitted)
		}
		squash := strings.NewReplacer(" ", "", "\n", "").Replace
		for _, lines := range [][]string{cells.Wrap("\x1b[1m"+s+"\x1b[0m", width), cells.Break(s, width)} {
			for _, line := range lines {
				if cells.Width(line) > width {
					t.Fatalf("%+q is too wide", line)
				}
			}
			if got := ansi.Strip(strings.Join(lines, "")); width >= 4 && squash(got) != squash(s) {
				t.Fatalf("%+q became %+q", s, got)
			}
		}
	})
}

func FuzzWidthAgreesWithTheParser(f *testing.F) {
	for _, s := range []string{"", "plain", "\x1b[1;38:5:2ma\x1b[0m│在庫\x1b[m", "a\x1b[Kb", "\x1b]8;;u\x1b[1m\x07a", "e\u0301\t\x7f", "a\x1b[", "a\x1b[1"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if got, want := cells.Width(s), ansi.StringWidth(s); got != want && utf8.ValidString(s) {
			t.Errorf("%q has %d cells, and not %d", s, want, got)
		}
	})
}
