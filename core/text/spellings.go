package text

import (
	"slices"
	"strings"
)

const (
	longestName = 80
	// judged is how much of a value is looked at to tell what it is, which keeps the search linear.
	judged = 120
)

// setting is a name with a value, as a log, a command line or a configuration file spells it.
type setting struct {
	name string
	// value is the start of the value, without its quotes.
	value  string
	quoted bool
	// literal is set where a bare word is the value itself, and no variable of a program: NAME=word, --name=word, ?name=word.
	literal bool
	// last is set if the value ends its line.
	last bool
}

// findNamed finds the values whose names say that they are secret.
func findNamed(found []span, s string) []span {
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c != '=' && c != ':' && c != '>' && c != ' ' || i == 0 || c == ' ' && !isLetter(s[i-1]) {
			continue
		}
		nameStart, nameEnd := nameBefore(s, i)
		name := s[nameStart:nameEnd]
		start, assigns := valueAfter(s, nameStart, nameEnd, i)
		if !assigns {
			continue
		}
		kind := kindOf(name)
		if kind == harmless || name == "PASS" && c == ':' { // a test's verdict
			continue
		}
		inList := nameStart > 0 && strings.IndexByte("?&;", s[nameStart-1]) >= 0
		tight := c == '=' && nameEnd == i && start == i+1
		near := s[:min(len(s), start+judged)]
		value, quoted := valueAt(near, start, c == '>')
		after := strings.TrimLeft(near[value.end:], " \t")
		candidate := setting{
			name: name, value: s[value.start:value.end], quoted: quoted || c == '>', last: after == "" || after[0] == '\n',
			literal: tight && (inList || name[0] == '-' || isUpper(name) || strings.HasPrefix(after, ";") && name[0] == 'P'),
		}
		if candidate.secret(kind) {
			value, _ = valueAt(s, start, c == '>')
			found, i = append(found, value), value.end-1
		}
	}
	return found
}

// nameBefore finds the name before a separator, past the quotes and brackets that close it.
func nameBefore(s string, separator int) (start, end int) {
	least := max(0, separator-longestName)
	end = separator
	for end > least && (s[end-1] == ' ' || s[end-1] == '\t' || s[end-1] == '"' || s[end-1] == '\'' || s[end-1] == '\\' || s[end-1] == ']') {
		end--
	}
	start = end
	for start > least && (isAlphanumeric(s[start-1]) || s[start-1] == '_' || s[start-1] == '-') {
		start--
	}
	// A diff puts a minus before the line.
	if start < end-1 && s[start] == '-' && s[start+1] != '-' && (start == 0 || s[start-1] == '\n') {
		start++
	}
	return start, end
}

// valueAfter finds the value of name = value, name: value, name => value, --name value or <name>value.
func valueAfter(s string, nameStart, nameEnd, separator int) (start int, assigns bool) {
	rest := s[separator+1:]
	switch c := s[separator]; {
	case nameEnd-nameStart < len("pwd"), rest == "":
		return 0, false
	case c == ' ':
		assigns = strings.HasPrefix(s[nameStart:], "--") && rest[0] != '-'
	case c == '>':
		assigns = nameStart > 0 && s[nameStart-1] == '<' && isAlphanumeric(rest[0])
	case c == '=' && rest[0] == '>', c == ':' && rest[0] == '=':
		assigns, rest = true, rest[1:]
	default: // not a comparison, C++'s ::, or the line number after a file's name
		assigns = rest[0] != c && (c == '=' || nameStart == 0 || s[nameStart-1] != '/')
	}
	return len(s) - len(strings.TrimLeft(rest, " \t")), assigns
}

var nextSetting = lazily(`^[A-Za-z][\w .-]{0,30}=|^"`)

// valueAt measures the value that begins at start.
func valueAt(s string, start int, inTag bool) (value span, quoted bool) {
	for _, quote := range []string{`"`, `'`, `\"`} {
		if strings.HasPrefix(s[start:], quote) {
			start += len(quote)
			end := start
			for end < len(s) && s[end] != '\n' && !strings.HasPrefix(s[end:], quote) {
				if s[end] == '\\' && end+1 < len(s) && s[end+1] != '\n' {
					end++
				}
				end++
			}
			return span{start, end}, true
		}
	}
	end := start
	for ; end < len(s) && strings.IndexByte(" \t\n\"'`", s[end]) < 0; end++ {
		if c := s[end]; inTag && c == '<' || (c == '&' || c == ';' || c == ',') && nextSetting().MatchString(s[end+1:min(len(s), end+33)]) {
			break
		}
	}
	return span{start, start + len(strings.TrimRight(s[start:end], `,;:.)]}\`))}, false
}

// nameKind is what a name says of its value.
type nameKind int

const (
	harmless nameKind = iota
	// doubtful names, such as "token", have harmless meanings too.
	doubtful
	secretName
)

// aboutASecret are the last words of names whose values describe a secret, or are settings like any other.
var aboutASecret = strings.Fields(`algorithm arn bucket connection count database db dir driver enabled endpoint env environment expiry field file header
	host hostname id language length level locale mode name path policy port prefix provider regex region scope timeout timezone ttl type tz version`)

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
	if kind == harmless && last > 0 && words[last] == "KEY" && !isAny(words[last-1], "cache", "public", "primary", "gpg") || kind == doubtful && last > 0 && words[last] == "TOKEN" {
		return kind + 1
	}
	return kind
}

func kindOfWord(words []string, i int) nameKind {
	word, before := words[i], ""
	if i > 0 {
		before = words[i-1]
	}
	switch {
	case hasEnding(word, "password", "passwd", "passphrase", "secret", "apikey", "accesskey", "secretkey", "authtoken", "accesstoken"),
		isAny(word, "pass", "pwd") && before != "" && isUpper(word),
		isAny(word, "key") && isAny(before, "api", "access", "secret", "private", "account", "master", "encryption", "signing", "license", "subscription"),
		isAny(word, "token") && isAny(before, "access", "api", "auth", "bearer", "bot", "refresh", "session", "security", "private"):
		return secretName
	case hasEnding(word, "token"), isAny(word, "pass", "pwd", "credential", "credentials", "auth", "authorization"), isAny(word, "sig") && before == "",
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
	reference = lazily(`^(?:\\?\$[{(]|\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|[a-z]+[A-Z][A-Za-z]*|\d)(?:$|[-/.:\[])|[{<]|\[(?:\W|[A-Za-z]+\b|$)|#\{|%[({]|%[a-z]$|%\w+%$|\*{3}|\.{2}|(?i:x{4,}$)|(?:~|\.|/[a-z]+)/|https?://)`)
	// expression is a call, an index, a member, a pointer or an operator of some programming language.
	expression = lazily(`^[*&!@:(]*[A-Za-z_]\w*(?:[(\[{<]|!\(|(?:\??\.|::|->)[A-Za-z_]\w*(?:$|[^\w@#$%]))|^[*&!@:(-]+[A-Za-z_]*$|^[(/]\W`)
	// variable is a name made of words, or a type.
	variable = lazily(`^(?:_*[A-Za-z][a-z]*(?:_*[A-Z][a-z]+|_[a-z]+|[A-Z]+)*_?[?!=]?|[A-Z_]+|(?i:u?int|float|bytes|base|sha|utf|[iu])-?\d+|[A-Za-z_]*(?i:password|secret|token|key)\d)$`)
	number   = lazily(`^(?:0x[[:xdigit:]]+|-?[\d.]+[a-z]{0,2})$`)
)

func isReference(value string) bool { return reference().MatchString(value) }

// secret tells a secret from code that handles one, and from an error about one.
func (s setting) secret(kind nameKind) bool {
	v := s.value
	hasDigit, hasSpace := strings.ContainsAny(v, "0123456789"), strings.Contains(v, " ")
	switch {
	case len(v) < shortestNamedSecret, isOrdinary(v), isReference(v), v[0] == ' ', !s.quoted && s.isCode():
		return false
	case kind == doubtful && !(s.literal && isUpper(s.name) && len(v) >= shortestValue && !variable().MatchString(v)):
		return len(v) >= shortestValue && hasDigit && !hasSpace && !number().MatchString(v) && !variable().MatchString(v) && strings.IndexByte("<[|(", v[0]) < 0
	case number().MatchString(v):
		return (s.quoted || s.literal || isUpper(s.name)) && kind == secretName && !strings.HasPrefix(v, "0x") || len(v) > 24
	case s.literal:
		return true
	case hasSpace: // a pass phrase, unless it is a sentence for a person, or the text between two strings
		return isLetter(v[0]) && v == strings.ToLower(v) && !mentionsSecret(v) && strings.Count(v, " ") > 1 || isAlphanumeric(v[0]) && hasDigit && !mentionsSecret(v) && strings.Count(v, " ") < 4
	case s.quoted: // unless it is the name of a field or a variable
		return hasDigit || !strings.Contains(letters(s.name), letters(v)) && !(mentionsSecret(v) && (isUpper(v) || strings.HasSuffix(letters(v), letters(s.name)) && strings.ContainsAny(v, "_-.")))
	case variable().MatchString(v):
		return s.last && !strings.Contains(v, "_") && !isUpper(v) && !hasDigit && (isUpper(s.name) && len(v) >= 6 || len(v) >= 10 && v == strings.ToLower(v) && !mentionsSecret(v))
	}
	return len(v) >= 6 && (hasDigit || s.last && !mentionsSecret(v) || isUpper(s.name))
}

// isCode judges a bare value.
func (s setting) isCode() bool {
	v := s.value
	if s.literal { // a password may hold any sign
		return expression().MatchString(v) && !strings.ContainsAny(v, "0123456789") && (mentionsSecret(v) || strings.ContainsAny(v, "(["))
	}
	return expression().MatchString(v) || !s.last && isLetter(v[len(v)-1]) && strings.Contains(letters(v), letters(s.name))
}

func mentionsSecret(value string) bool {
	value = strings.ToLower(value)
	return slices.ContainsFunc([]string{"pass", "secret", "token", "key"}, func(word string) bool { return strings.Contains(value, word) })
}

// ordinary are values that hide nothing, and that logs and code are full of.
var ordinary = strings.Fields(`true false none null nil undefined empty string boolean number optional required missing invalid expired unauthorized
	unauthenticated unavailable incorrect unspecified redacted read write inherit include enabled disabled default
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
