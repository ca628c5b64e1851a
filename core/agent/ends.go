package agent

import (
	"strings"
	"unicode/utf8"
)

const omission = "[… cut …]"

// ends keeps the start and the end of a growing text, in memory proportional to limit.
type ends struct {
	limit      int
	head, tail []byte
}

func (e *ends) add(s string) {
	room := min(e.limit-len(e.head), len(s))
	e.head = append(e.head, s[:room]...)
	e.tail = append(e.tail, s[max(room, len(s)-e.limit):]...)
	if len(e.tail) > 2*e.limit {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-e.limit:]...)
	}
}

// String is at most limit bytes long.
func (e *ends) String() string {
	if len(e.tail) == 0 {
		return string(e.head)
	}
	const gap = "\n\n" + omission + "\n\n"
	kept, half := string(e.head)+string(e.tail), (e.limit-len(gap))/2
	return startOf(kept, half) + gap + endOf(kept, half)
}

// startOf is at most n bytes from the start of s. It stops between lines, or else words, if that loses little.
func startOf(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	for _, boundary := range []byte{'\n', ' '} {
		if at := strings.LastIndexByte(s[:n], boundary); at > n*3/4 {
			return s[:at]
		}
	}
	return s[:n]
}

// endOf is at most n bytes from the end of s. It begins between lines, or else words, if that loses little.
func endOf(s string, n int) string {
	if len(s) <= n {
		return s
	}
	s = s[len(s)-n:]
	for s != "" && !utf8.RuneStart(s[0]) {
		s = s[1:]
	}
	for _, boundary := range []byte{'\n', ' '} {
		if at := strings.IndexByte(s, boundary); at >= 0 && at < n/4 {
			return s[at+1:]
		}
	}
	return s
}
