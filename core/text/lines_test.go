package text_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pablo/core/text"
)

// pour writes in pieces of one size, and closes.
func pour(t *testing.T, w io.WriteCloser, in string, size int) {
	t.Helper()
	for piece := range slices.Chunk([]byte(in), size) {
		if n, err := w.Write(piece); n != len(piece) || err != nil {
			t.Fatalf("wrote %d of %d: %v", n, len(piece), err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

func split(t *testing.T, in string, limit, size int) (lines []string) {
	t.Helper()
	pour(t, text.NewLines(limit, func(line []byte) error { lines = append(lines, string(line)); return nil }), in, size)
	return lines
}

func TestLines(t *testing.T) {
	t.Parallel()
	for in, want := range map[string][]string{
		"":                  nil,
		"a\n\nb\r\nlast":    {"a\n", "\n", "b\r\n", "last"},
		"1234567\n":         {"1234567\n"},
		"1234567890\n":      {"12345678", "90\n"},
		"hello world\n":     {"hello ", "world\n"},
		"10%\r20%\r30%\rok": {"10%\r20%\r", "30%\rok"},
		"日本語日本語":            {"日本", "語日", "本語"},
	} {
		for _, size := range []int{1, 3, 100} {
			if got := split(t, in, 8, size); !slices.Equal(got, want) {
				t.Errorf("%q by %d: got %q, want %q", in, size, got, want)
			}
		}
	}
}

func TestLinesPassOnAnError(t *testing.T) {
	t.Parallel()
	full := errors.New("disk full")
	lines := text.NewLines(8, func([]byte) error { return full })
	if n, err := lines.Write([]byte("a\nb\n")); n != 2 || !errors.Is(err, full) {
		t.Errorf("got %d, %v", n, err)
	}
}

func FuzzLines(f *testing.F) {
	f.Add("one two\r\nthree\rfour", uint8(3), uint8(2))
	f.Add("👀日本語👀é\xff\n\n", uint8(0), uint8(0))
	f.Fuzz(func(t *testing.T, in string, extra, size uint8) {
		limit := utf8.UTFMax + int(extra)
		lines := split(t, in, limit, 1+int(size))
		if strings.Join(lines, "") != in || !slices.Equal(lines, split(t, in, limit, 1)) {
			t.Fatalf("%q is not the text, or depends on how it was written", lines)
		}
		for _, line := range lines {
			if line == "" || len(line) > limit || strings.Contains(line[:len(line)-1], "\n") || utf8.ValidString(in) && !utf8.ValidString(line) {
				t.Errorf("a bad piece: %q", line)
			}
		}
	})
}
