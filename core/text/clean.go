// Package text makes outside text safe: escapes stripped, secrets masked, long texts cut.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	escape = 0x1b
	bell   = 0x07
)

// Clean returns valid UTF-8 with no escape sequence and no control character but newline and tab.
func Clean(s string) string {
	if rest := s[printable(s):]; utf8.ValidString(rest) && !strings.ContainsFunc(rest, unsafe) {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == escape:
			size = sequenceLength(s)
		case r == '\r' && !strings.HasPrefix(s, "\r\n"), r == '\u2028', r == '\u2029':
			out.WriteByte('\n')
		case !unsafe(r):
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}

// spellControls is Clean for a line of code: it writes <U+001B> where Clean drops, and says whether it has.
// How the file begins and ends its lines is left out.
func spellControls(line string) (spelled string, has bool) {
	var out strings.Builder
	for i, r := range line {
		switch {
		case !unsafe(r):
			out.WriteRune(r)
		case line[i:] == "\r\n", r == '\ufeff' && i <= len("+"):
		default:
			fmt.Fprintf(&out, "<%U>", r)
			has = true
		}
	}
	return out.String(), has
}

// Line is Clean on a single line, for titles and names.
func Line(s string) string {
	return strings.Join(strings.FieldsFunc(Clean(s), func(r rune) bool { return r == ' ' || r == '\n' || r == '\t' }), " ")
}

// FirstLine is the first line that is not blank.
func FirstLine(s string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(Clean(s)), "\n")
	return Line(first)
}

// Cut shortens s to at most limit bytes, ending in an ellipsis where there is room for one.
func Cut(s string, limit int) string {
	const ellipsis = "…"
	if len(s) <= limit {
		return s
	}
	if limit < len(ellipsis) {
		return ""
	}
	end := limit - len(ellipsis)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + ellipsis
}

// printable measures the start of s that is plain ASCII text, which most text is all of.
func printable(s string) int {
	for i := range len(s) {
		if c := s[i]; c-' ' > '~'-' ' && c != '\n' && c != '\t' {
			return i
		}
	}
	return len(s)
}

func unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\ufeff' || r == '\u2028' || r == '\u2029'
}

// sequenceLength measures the escape sequence that s starts with. One that never ends stops at
// the end of its line, so that it cannot hide the rest of a log.
func sequenceLength(s string) int {
	if len(s) < 2 {
		return len(s)
	}
	switch s[1] {
	case '[':
		return pastFinalByte(s, 2, '?')
	case ']', 'P', 'X', '^', '_':
		for i := 2; i < len(s); i++ {
			switch s[i] {
			case bell:
				return i + 1
			case escape, '\n':
				return i // the terminator ESC \ is then dropped as a sequence of its own
			}
		}
		return len(s)
	default:
		return pastFinalByte(s, 1, '/')
	}
}

func pastFinalByte(s string, i int, lastParameter byte) int {
	for i < len(s) && s[i] >= ' ' && s[i] <= lastParameter {
		i++
	}
	if i < len(s) && s[i] > lastParameter && s[i] <= '~' {
		i++
	}
	return i
}
