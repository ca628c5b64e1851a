package text

import (
	"slices"
	"strings"
)

// nameKind is what a name says of its value.
type nameKind int

const (
	harmless nameKind = iota
	// lookupKey names, such as STORAGE_KEY, are mostly of a key that something is found by.
	lookupKey
	// doubtful names, such as "token", have harmless meanings too.
	doubtful
	secretName
)

// aboutASecret are the last words of names whose values describe a secret, or are settings like any other.
var aboutASecret = strings.Fields(`algorithm arn bucket connection count database db dir driver enabled endpoint env environment expiry field file header
	host hostname id language length level locale mode name path policy port prefix provider regex region scope timeout timezone ttl type tz version
	domain format issuer lifetime limit max method min minutes module realm seconds size store user username`)

func kindOf(name string) nameKind {
	var buffer [8]string
	words := appendWords(buffer[:0], name)
	if len(words) == 0 {
		return harmless
	}
	last := len(words) - 1
	kind := kindOfWord(words, last)
	// STRIPE_SECRET_LIVE and secret_key_base are secrets still.
	if kind == harmless && (isUpper(name) && !isAny(words[last], aboutASecret...) || isAny(words[last], "base", "value", "confirmation")) {
		for i := range last {
			kind = max(kind, min(doubtful, kindOfWord(words, i)))
		}
	}
	switch {
	case last == 0:
	case kind == doubtful && words[last] == "TOKEN" && !isAny(words[0], "max", "min"):
		return secretName
	case kind != harmless:
	case isAny(words[last], "data") && isAny(words[last-1], "key"): // a kubeconfig's client-key-data
		return doubtful
	case words[last] != "KEY", isAny(words[last-1], "cache", "public", "primary", "gpg"):
	case isAny(words[last-1], "sort", "partition", "range", "foreign", "storage", "route", "routing", "query", "state", "object", "project", "config", "settings"):
		return lookupKey
	default:
		return doubtful
	}
	return kind
}

func kindOfWord(words []string, i int) nameKind {
	word, before := words[i], ""
	if i > 0 {
		before = words[i-1]
	}
	switch {
	case isAny(word, "secret") && isAny(before, "existing", "pull", "tls"): // the name of a Kubernetes Secret
		return harmless
	case hasEnding(word, "password", "passwd", "passphrase", "secret", "apikey", "accesskey", "secretkey", "authtoken", "accesstoken"),
		isAny(word, "pass", "pwd", "pw") && before != "" && isUpper(word),
		isAny(word, "key") && isAny(before, "api", "access", "secret", "private", "account", "master", "encryption", "signing", "license", "subscription"),
		isAny(word, "token") && isAny(before, "access", "api", "auth", "bearer", "bot", "refresh", "session", "security", "private"):
		return secretName
	case hasEnding(word, "token"), isAny(word, "pass", "pwd", "pw", "credential", "credentials", "auth", "authorization"), isAny(word, "sig") && before == "",
		isAny(word, "signature") && isAny(before, "amz", "goog"):
		return doubtful
	}
	return harmless
}

// appendWords splits a name in snake, kebab or camel case.
func appendWords(words []string, name string) []string {
	start := 0
	for i := 0; i <= len(name); i++ {
		ends := i == len(name) || !isLetter(name[i])
		if ends || i > start && name[i] <= 'Z' && name[i-1] >= 'a' {
			if i > start {
				words = append(words, name[start:i])
			}
			start = i
		}
		if ends {
			start = i + 1
		}
	}
	return words
}

var (
	// reference is a variable, a template, a path, an address, or a value that was hidden before.
	reference = Pattern(`^(?:\\?\$[{(]|\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|[a-z]+[A-Z][A-Za-z]*|\d)(?:$|[-/.:\[])|[{<]|\[(?:\W|[A-Za-z]+\b|$)|#\{|%[({]|%[a-z]$|%\w+%$|\*{3}|\.{2}|(?i:x{4,}$)|(?:~|\.|/[a-z]+)/|https?://)`)
	// expression is a call, an index, a member, a pointer or an operator of some programming language.
	expression = Pattern(`^[*&!@:(]*[A-Za-z_]\w*(?:[(\[{<]|!\(|(?:\??\.|::|->)[A-Za-z_]\w*(?:$|[^\w@#$%]))|^[*&!@:(-]+[A-Za-z_]*$|^[(/]\W`)
	// variable is a name made of words, or a type.
	variable = Pattern(`^(?:_*[A-Za-z][a-z]*(?:_*[A-Z][a-z]+|_[a-z]+|[A-Z]+)*_?[?!=]?|[A-Z_]+|(?i:u?int|float|bytes|base|sha|utf|[iu])-?\d+|[A-Za-z_]*(?i:password|secret|token|key)\d)$`)
	number   = Pattern(`^(?:0x[[:xdigit:]]+|-?[\d.]+[a-z]{0,2})$`)
	version  = Pattern(`^[\^~<>=v]*\d{1,4}\.\d{1,4}\.[\dx]{1,4}(?:[-+][\w.]+)?$`)
)

// A pattern takes microseconds to refuse a long value, so each is first asked what a glance can tell.

func isExpression(value string) bool {
	return strings.ContainsAny(value, "([{<.:-*&!@/") && expression().MatchString(value)
}

func isVariable(value string) bool {
	return !hasDigit(strings.TrimRight(value, "0123456789")) && variable().MatchString(value)
}

func isNumber(value string) bool { return !isLetter(value[0]) && number().MatchString(value) }

func isVersion(value string) bool {
	return strings.Contains(value, ".") && version().MatchString(value)
}

func isReference(value string) bool {
	mayBe := value != "" && strings.IndexByte(`\${<[#%*.xX~/`, value[0]) >= 0 || strings.HasPrefix(value, "http")
	return mayBe && reference().MatchString(value)
}

// secret tells a secret from code that handles one, and from an error about one.
func (s setting) secret(kind nameKind) bool {
	v := s.value
	switch {
	case len(v) < shortestNamedSecret, isOrdinary(v), isVersion(v), s.namesAResource():
		return false
	case kind == secretName && s.beginsWithASign():
		return true
	case isReference(v), v[0] == ' ', !s.quoted && s.isCode():
		return false
	case kind == lookupKey:
		return looksRandom(v)
	case isNumber(v):
		return (s.quoted || s.literal || isUpper(s.name)) && kind == secretName && !strings.HasPrefix(v, "0x") || len(v) > 24
	case kind == doubtful:
		return s.isToken()
	case s.literal, randomLetters(v):
		return true
	case strings.Contains(v, " "): // a pass phrase, unless it is a sentence for a person, or the text between two strings
		return isAlphanumeric(v[0]) && !mentionsSecret(v) && (v == strings.ToLower(v) || hasDigit(v)) && strings.Count(v, " ") < 6
	case s.quoted:
		return hasDigit(v) || !s.namesAField()
	case isVariable(v):
		return s.last && !hasDigit(v) && s.isPlainWord()
	}
	return len(v) >= 6 && (hasDigit(v) || s.last && !mentionsSecret(v) || isUpper(s.name) || s.inYAML() && !s.namesAField())
}

// namesAResource is true of secret: my-app-tls, which says where Kubernetes keeps one.
func (s setting) namesAResource() bool {
	return s.name == "secret" && s.colon && hasEnding(s.value, "-tls", "-ca", "-cert", "-certs", "-config", "-creds", "-credentials") && !looksRandom(s.value)
}

// inYAML is true of a line that is all name: value, and whose name leaves no doubt.
func (s setting) inYAML() bool { return s.colon && s.last && s.name != "secret" && !s.endsASentence() }

// misspeltCode is true of a value with brackets that no program could have, as in Pass(word9x or ab[c]9.
func (s setting) misspeltCode() bool {
	v := s.value
	if i := strings.IndexAny(v, ")]}"); i >= 0 && i+1 < len(v) && isAlphanumeric(v[i+1]) && !strings.Contains(v, "[]") && !strings.HasPrefix(v, "map[") {
		return true
	}
	return strings.ContainsAny(v, "([{<") && s.last && !s.closed && !strings.ContainsAny(v[len(v)-1:], "([{<")
}

// beginsWithASign tells a password such as {x7Kq2mPz from a template or an expression.
func (s setting) beginsWithASign() bool {
	sign, rest := s.value[:1], s.value[1:]
	if !strings.ContainsAny(sign, "{<([!*&@") {
		return false
	}
	isWord := isAlphanumeric(rest[0]) && !strings.ContainsAny(rest, " .([") && !mentionsSecret(rest)
	return isWord && (looksRandom(rest) || s.literal && isUpper(s.name) && !s.closed && hasDigit(rest))
}

// isCode judges a bare value.
func (s setting) isCode() bool {
	v := s.value
	isCall := strings.ContainsAny(v, "([<")
	switch {
	case s.inCode() && isVariable(v):
		return true
	case !isExpression(v):
		return !s.literal && !s.last && isLetter(v[len(v)-1]) && strings.Contains(letters(v), letters(s.name))
	case s.misspeltCode(), s.inYAML() && isUpper(s.name) && !isCall && isUpper(v[:1]) && hasDigit(v):
		return false
	case s.literal: // a password may hold any sign
		return !hasDigit(v) && (isCall || mentionsSecret(v))
	}
	return isCall || !s.last || !s.colon || !hasDigit(v[len(v)-1:]) || mentionsSecret(v)
}

// inCode is true where only a program would assign, so that a bare word is a variable.
func (s setting) inCode() bool {
	return !s.colon && !s.literal && hasEnding(s.before, "self.", "this.", "cls.", "const ", "let ", "var ", "val ", "->", "$", "@")
}

// endsASentence is true of the name in "cannot read password: timeout".
func (s setting) endsASentence() bool {
	before, spaced := strings.CutSuffix(s.before, " ")
	return spaced && before != "" && isLetter(before[len(before)-1]) && !strings.HasSuffix(before, "Z") // a log's time ends in Z
}

// isToken asks more of a value, since its name says less.
func (s setting) isToken() bool {
	v := s.value
	switch {
	case len(v) < shortestValue, strings.Contains(v, " "), strings.ContainsAny(v[:1], "<[|("):
		return false
	case s.literal && (isUpper(s.name) || s.name[0] == '-') && hasEnding(s.name, "token"):
		return true
	case isVariable(v):
		return randomLetters(v) || (s.quoted || s.literal) && len(v) >= 20 && v == letters(v)
	}
	return hasDigit(v) || randomLetters(v)
}

// namesAField is for a value such as that of ACCESS_TOKEN = "access_token".
func (s setting) namesAField() bool {
	name, value := letters(s.name), letters(s.value)
	return strings.Contains(name, value) || mentionsSecret(value) && (isUpper(s.value) || strings.HasSuffix(value, name) && strings.ContainsAny(s.value, "_-."))
}

// isPlainWord tells a password of letters alone from a variable or a type.
func (s setting) isPlainWord() bool {
	v := s.value
	switch {
	case v == letters(v):
		return len(v) >= 6 && (isUpper(s.name) || s.inYAML() && !s.namesAField()) || len(v) >= 10 && !mentionsSecret(v)
	case !s.colon, mentionsSecret(v):
		return false
	}
	return isUpper(s.name) && len(v) >= shortestValue || (hasEnding(s.name, "password") || s.inYAML() && v == strings.ToLower(v)) && len(v) >= 12
}

func hasDigit(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return r >= '0' && r <= '9' })
}

func mentionsSecret(value string) bool {
	value = strings.ToLower(value)
	return slices.ContainsFunc([]string{"pass", "secret", "token", "key"}, func(word string) bool { return strings.Contains(value, word) })
}

// ordinary are values that hide nothing, and that logs and code are full of.
var ordinary = strings.Fields(`true false none null nil undefined empty string boolean number optional required missing invalid expired unauthorized
	unauthenticated unavailable incorrect unspecified redacted read write inherit include enabled disabled default unknown hashed hidden
	test testing example changeme secret password root admin user postgres mysql localhost 127.0.0.1 development production`)

func isOrdinary(value string) bool { return isAny(value, ordinary...) }

func isAny(word string, words ...string) bool {
	return slices.ContainsFunc(words, func(other string) bool { return len(word) == len(other) && strings.EqualFold(word, other) })
}

func hasEnding(word string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(end string) bool {
		return len(word) >= len(end) && strings.EqualFold(word[len(word)-len(end):], end)
	})
}

func letters(s string) string { return strings.ToLower(strings.Join(appendWords(nil, s), "")) }

func isUpper(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= 'a' && r <= 'z' })
}
func isLetter(c byte) bool       { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isAlphanumeric(c byte) bool { return isLetter(c) || c >= '0' && c <= '9' }
