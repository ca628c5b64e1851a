package text

import "strings"

// TypingSlip names what a word processor or a web page has left in a line of configuration, with the cure.
func TypingSlip(line string) (slip string, found bool) {
	switch {
	case strings.ContainsAny(line, "“”„‘’«»"):
		return `replace the curly quotes with straight ones (")`, true
	case strings.ContainsAny(line, "\u00a0\u202f\u200b\u3000\ufeff"):
		return "the line holds a no-break or invisible space; type it again", true
	}
	return "", false
}
