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
	for rest := Clean(file); rest != ""; {
		line, after, _ := strings.Cut(rest, "\n")
		name, value, assigns := strings.Cut(line, "=")
		if !assigns {
			rest = after
			continue
		}
		// A commented-out setting is read too: it often holds last month's key.
		value, rest = unquote(strings.TrimSpace(value), after)
		for part := range strings.SplitSeq(value, "\n") {
			if part = strings.TrimSpace(part); worthHiding(name, part) {
				values = append(values, part)
			}
		}
		if match := urlPassword.pattern().FindStringSubmatch(value); match != nil && worthHiding("PASSWORD", match[1]) {
			values = append(values, match[1])
		}
	}
	return values
}

// unquote reads the value that starts a line, going on into the following lines if it is quoted so.
func unquote(start, following string) (value, rest string) {
	if start == "" || !strings.ContainsAny(start[:1], "\"'`") {
		value, _, _ = strings.Cut(start, " #")
		return value, following
	}
	quote, start := start[:1], start[1:]
	for i := 0; i < len(start); i++ {
		switch {
		case start[i] == '\\' && quote == `"`:
			i++
		case start[i] == quote[0]:
			return start[:i], following
		}
	}
	more, _, closed := strings.Cut(following, quote)
	if !closed {
		return start, following
	}
	// The lines are read again, in case the quote was only left open by mistake.
	return start + "\n" + more, following
}

func worthHiding(name, value string) bool {
	ordinary := []string{"true", "false", "none", "null", "test", "localhost", "127.0.0.1", "development", "production", "disabled", "password", "postgres"}
	if slices.Contains(ordinary, strings.ToLower(value)) {
		return false
	}
	named := slices.ContainsFunc([]string{"SECRET", "PASS", "TOKEN", "KEY", "PWD", "CREDENTIAL"}, func(word string) bool {
		return strings.Contains(strings.ToUpper(name), word)
	})
	return len(value) >= shortestValue || named && len(value) >= shortestNamedSecret
}
