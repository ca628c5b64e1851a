package text

import (
	"slices"
	"strings"
)

const (
	// Masking every "true" or "3000" would make a log unreadable and hide nothing.
	shortestValue       = 8
	shortestNamedSecret = 4
)

// secretValues lists what to hide of a .env file. A value of several lines is hidden line by line.
func secretValues(file string) []string {
	var values []string
	unescape := strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, `\n`, "\n", `\r`, "\n")
	for rest := Clean(file); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		// A commented-out setting is read too: it often holds last month's key.
		name, value, _ := strings.Cut(line, "=")
		value = unquote(strings.TrimSpace(value), rest)
		// A log may show the value as the file spells it, or as a program has read it.
		for part := range strings.SplitSeq(value+"\n"+unescape.Replace(value), "\n") {
			part = strings.TrimSpace(part)
			if worthHiding(name, part) {
				values = append(values, part)
			}
		}
		for _, at := range urlPassword.find(nil, value) {
			if password := value[at.start:at.end]; worthHiding("PASSWORD", password) {
				values = append(values, password)
			}
		}
	}
	return values
}

// unquote reads the value that starts a line, going on into the following lines if it is quoted so.
// Those are still read by themselves afterwards, in case the quote was left open by mistake.
func unquote(start, following string) string {
	if start == "" || !strings.ContainsAny(start[:1], "\"'`") {
		start, _, _ = strings.Cut(start, " #")
		start, _, _ = strings.Cut(start, "\t#")
		return start
	}
	quote, start := start[0], start[1:]
	if value, closed := upToQuote(start, quote); closed {
		return value
	}
	if more, closed := upToQuote(following, quote); closed {
		return start + "\n" + more
	}
	return start
}

func upToQuote(s string, quote byte) (before string, found bool) {
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\\' && quote == '"':
			i++
		case s[i] == quote:
			return s[:i], true
		}
	}
	return s, false
}

// plainValue is an address of this machine, or another variable.
var plainValue = lazily(`^(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?[a-z/]*$|^\$\{\w+\}$`)

func worthHiding(name, value string) bool {
	if isOrdinary(value) || plainValue().MatchString(value) {
		return false
	}
	named := slices.ContainsFunc([]string{"SECRET", "PASS", "TOKEN", "KEY", "PWD", "CREDENTIAL"}, func(word string) bool {
		return strings.Contains(strings.ToUpper(name), word)
	})
	// APP_NAME=storefront is a word that the code and its errors are full of.
	words := appendWords(nil, name)
	if len(words) > 0 && isAny(words[len(words)-1], aboutASecret...) && !hasDigit(value) && !strings.ContainsAny(value, "@=") {
		return false
	}
	return len(value) >= shortestValue || named && len(value) >= shortestNamedSecret
}
