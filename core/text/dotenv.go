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
		if strings.HasPrefix(value, "-----BEGIN ") { // no line of a key is a word
			name = "SECRET"
		}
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
var plainValue = Pattern(`^(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?[a-z/]*$|^\$\{\w+\}$`)

var (
	// plainNames are more last words of settings that are no secrets.
	plainNames = strings.Fields(`address app backend branch channel class cluster command email engine from group home image index kind model namespace options opts
		origin origins profile project queue root schema service stage table tag target theme title topic uri url zone`)
	// place is an address, a path or a dotted name.
	place = Pattern(`^(?:\w+://\S*|[~.]*/[\w./:-]*|[a-z\d_-]+(?:[./:@,]+[a-z\d_-]+)+/?)$`)
)

// worthHiding judges a value that will be hidden wherever it turns up. QUEUE=payments is a word that
// the code and its errors are full of.
func worthHiding(name, value string) bool {
	if len(value) < shortestNamedSecret || isOrdinary(value) || plainValue().MatchString(value) {
		return false
	}
	// Whatever its case, a name here says as much as one in the environment.
	name = strings.ToUpper(strings.Join(appendWords(nil, name), "_"))
	switch kind := kindOf(name); {
	case kind == secretName, hasEnding(name, "pass", "pwd", "passcode", "_pin") && !hasEnding(name, "bypass"), looksRandom(value):
		return true
	case len(value) < shortestValue, kind == lookupKey, isPlainName(name), version().MatchString(value):
		return false
	case kind == doubtful, hasEnding(name, "key", "keys", "secrets", "tokens", "passwords", "salt", "pepper", "seed", "mnemonic", "webhook"):
		return true
	}
	return couldBePassword(value)
}

func isPlainName(name string) bool {
	words := appendWords(nil, name)
	return len(words) > 0 && (hasEnding(name, "path") || isAny(words[len(words)-1], slices.Concat(aboutASecret, plainNames)...))
}

// couldBePassword is for a value whose name says nothing either way.
func couldBePassword(value string) bool {
	if strings.Contains(value, " ") || value[0] == '-' || place().MatchString(value) || number().MatchString(value) || isReference(value) {
		return false
	}
	return hasDigit(value) && len(value) >= 10 || strings.ContainsAny(value, "!#$%^&*+=?@") || strings.Count(value, "-") >= 2 && len(value) >= 16 || len(value) >= 20
}
