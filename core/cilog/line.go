package cilog

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"pablo/core/text"
)

// withoutTimestamp drops the runner's timestamp, and the job and step columns that may come before it.
func withoutTimestamp(line string) string {
	if rest, ok := cutTimestamp(line); ok {
		return rest
	}
	_, afterJob, _ := strings.Cut(line, "\t")
	_, afterStep, _ := strings.Cut(afterJob, "\t")
	if rest, ok := cutTimestamp(afterStep); ok {
		return rest
	}
	return line
}

func cutTimestamp(line string) (rest string, ok bool) {
	stamp, rest, _ := strings.Cut(line, " ")
	stamp = strings.Trim(stamp, "[]")
	if !strings.HasSuffix(stamp, "Z") { // Jenkins has the brackets
		return "", false
	}
	_, err := time.Parse(time.RFC3339Nano, stamp)
	// GitLab goes on with the stream's number, O or E, and a space or a "+".
	if len(rest) >= 4 && isDigit(rest[0]) && (isDigit(rest[1]) || isLetter(rest[1])) && (rest[2] == 'O' || rest[2] == 'E') && strings.IndexByte(" +\n", rest[3]) >= 0 {
		rest = rest[4:]
	}
	return rest, err == nil
}

// message is a line without what a build tool puts before its children's output:
// "[info]", "[12:00:01]", "#7 3.21", "web-1 |", "app:test:".
func message(line string) string {
	for {
		line = strings.TrimLeft(line, " \t")
		word, rest, _ := strings.Cut(line, " ")
		switch {
		case rest == "":
			return line
		case isTag(word):
			line = rest
		case strings.HasPrefix(strings.TrimLeft(rest, " "), "| ") && isLetter(word[0]):
			_, line, _ = strings.Cut(rest, "| ")
		default:
			return line
		}
	}
}

func isTag(word string) bool {
	if inner, ok := strings.CutPrefix(word, "["); ok && strings.HasSuffix(inner, "]") {
		return strings.EqualFold(inner, "info]") || strings.Count(inner, ":") >= 2 && isDigit(inner[0])
	}
	if strings.Count(word, ":") == 2 && strings.HasSuffix(word, ":") && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz-@/:") == "" {
		return !strings.Contains(word, "error")
	}
	digits := strings.TrimPrefix(word, "#")
	return digits != "" && strings.Trim(digits, "0123456789.:-/") == "" && isDigit(digits[len(digits)-1]) &&
		(word[0] == '#' || strings.ContainsAny(word, ".:-/"))
}

// place is where the first "file.ext:12" or "file.ext(12" of a line ends, or zero.
func place(line string) int {
	for i := 3; i < len(line)-1; i++ {
		if line[i] != ':' && line[i] != '(' || !isDigit(line[i+1]) {
			continue
		}
		dot := i - 1
		for dot > 0 && (isLetter(line[dot]) || isDigit(line[dot])) {
			dot--
		}
		if line[dot] == '.' && i-dot <= len(".graphql") && isLetter(line[dot+1]) && !strings.Contains(line[:dot], "://") {
			return i + 1
		}
	}
	return 0
}

// numbered reports whether a line begins as test runners list their failures: "1) adds two numbers".
func numbered(line string) bool {
	number, rest, _ := strings.Cut(line, ") ")
	return rest != "" && number != "" && len(number) <= 3 && strings.Trim(number, "0123456789") == ""
}

// ruleCode reports whether a word is a linter's name for a rule: "F401", "PLR0913". With four digits after one letter, it is a log's level and date.
func ruleCode(word string) bool {
	number := strings.TrimLeft(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	letters := len(word) - len(number)
	return letters >= 1 && letters <= 3 && (len(number) == 3 || len(number) == 4 && letters == 3) && strings.Trim(number, "0123456789") == ""
}

// lintEntry reports whether a line is as ESLint and its like list an error under a file's name: "  12:5  error  text".
func lintEntry(line string) bool {
	at, rest, _ := strings.Cut(strings.TrimLeft(line, " "), "  ")
	return indent(line) > 0 && strings.Count(at, ":") == 1 && strings.Trim(at, "0123456789:") == "" && startsWithAny(strings.TrimLeft(rest, " "), "error ", "✖ ")
}

// hasWords is false for rulers, carets, brackets and rows of progress dots.
func hasWords(line string) bool {
	letters := 0
	for i := range len(line) {
		if isLetter(line[i]) || isDigit(line[i]) {
			letters++
		}
	}
	if letters == 0 {
		return strings.ContainsFunc(line, func(r rune) bool { return r >= '\u3040' && r < '\ud7ff' || r >= '\u0370' && r < '\u2000' })
	}
	return letters >= 2 && strings.Count(line, ".") < max(20, len(line)/2)
}

// shape is the same for lines that differ only in counters, times and ids. It is FNV-1a of the words that have no digit.
func shape(line string) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211
	sum, before, counts := uint64(offset), uint64(offset), true
	for i := range len(line) {
		switch c := line[i]; {
		case isDigit(c):
			sum, counts = before, false
		case !isLetter(c) && c < utf8.RuneSelf:
			before, counts = sum, true
		case counts:
			sum = (sum ^ uint64(c)) * prime
		}
	}
	return sum
}

// around shortens a long line to the part around an offset.
func around(line string, at, limit int) string {
	if len(line) > limit && at > limit/2 {
		from := min(at, len(line)) - limit/4
		for from < len(line) && !utf8.RuneStart(line[from]) {
			from++
		}
		line = "…" + line[from:]
	}
	return text.Cut(line, limit)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func startsWithAny(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
