package text_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pablo/core/text"
)

var dirty = []struct{ name, in, want string }{
	{"plain text", "tab\tand 日本語 👩‍💻\n", "tab\tand 日本語 👩‍💻\n"},
	{"colours", "\x1b[1;38:5:9mred\x1b[0m", "red"},
	{"cursor and screen", "a\x1b[2J\x1b[?25l\x1b[1 qb\x1bc\x1b(Bc", "abc"},
	{"a title", "a\x1b]0;title\ab", "ab"},
	{"a link", "\x1b]8;;https://x.test\x1b\\text\x1b]8;;\x1b\\", "text"},
	{"a device string", "a\x1bPq#0\x1b\\b", "ab"},
	{"a sequence that never ends", "a\x1b]52;c;AAAA\nb\x1b[1\nc\x1b", "a\nb\nc"},
	{"a sequence within a sequence", "\x1b\x1b[0m[31m", "[31m"},
	{"CRLF", "a\r\nb\r\n", "a\nb\n"},
	{"a bare carriage return overwrites nothing", "failed\rpassed\r", "failed\npassed\n"},
	{"control characters", "a\x00\a\b\v\f\x7f\u009b\u0085b", "ab"},
	{"changes of direction", "\ufeffa\u202eb\u2066c", "abc"},
	{"line separators", "a\u2028b\u2029", "a\nb\n"},
	{"invalid UTF-8", "a\xff\x9bb", "a\ufffd\ufffdb"},
}

func TestClean(t *testing.T) {
	t.Parallel()
	for _, test := range dirty {
		if got := text.Clean(test.in); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func FuzzClean(f *testing.F) {
	for _, test := range dirty {
		f.Add(test.in)
	}
	f.Fuzz(func(t *testing.T, in string) {
		got := text.Clean(in)
		steers := func(r rune) bool {
			return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
		}
		if !utf8.ValidString(got) || strings.ContainsFunc(got, steers) || text.Clean(got) != got {
			t.Errorf("%q is not clean", got)
		}
		if !strings.HasSuffix(text.Clean(in+"\nnext"), "\nnext") {
			t.Error("it hides the next line")
		}
		if line := text.Line(in); strings.ContainsAny(line, "\n\t") {
			t.Errorf("%q is not one line", line)
		}
	})
}

func TestLineAndFirstLine(t *testing.T) {
	t.Parallel()
	const in = "\r\n \x1b[1m\n  One \t two\rthree \n"
	if line, first := text.Line(in), text.FirstLine(in); line != "One two three" || first != "One two" {
		t.Errorf("got %q and %q", line, first)
	}
}

func TestCutKeepsCharactersWhole(t *testing.T) {
	t.Parallel()
	for limit, want := range map[int]string{-1: "", 2: "", 3: "…", 4: "a…", 6: "a…", 7: "a日…", 9: "a日…", 10: "a日本語"} {
		if got := text.Cut("a日本語", limit); got != want {
			t.Errorf("at %d: got %q, want %q", limit, got, want)
		}
	}
}
