package text

import "strings"

const (
	longestName = 80
	// judged is how much of a value is looked at to tell what it is, which keeps the search linear.
	judged = 120
)

// setting is a name with a value, as a log, a command line or a configuration file spells it.
type setting struct {
	name string
	// before is the text up to the name.
	before string
	// value is the start of the value, without its quotes.
	value  string
	quoted bool
	// literal is set where a bare word is the value itself, and no variable of a program: NAME=word, --name=word, ?name=word.
	literal bool
	// last is set if the value ends its line.
	last bool
	// colon is set for name: value.
	colon bool
	// closed is set if a closing bracket follows the value's start.
	closed bool
}

// findNamed finds the values whose names say that they are secret.
func findNamed(found []span, s string) []span {
	for i := 0; i < len(s); i++ {
		c := s[i]
		if i == 0 || !mayEndName(s[i-1], c) {
			continue
		}
		nameStart, nameEnd := nameBefore(s, i)
		name := s[nameStart:nameEnd]
		start, assigns := valueAfter(s, nameStart, nameEnd, i)
		if !assigns {
			continue
		}
		if isAny(name, "value") {
			name = nameOfValue(s[:nameStart])
		}
		kind := kindOf(name)
		if isAny(name, "key") && hasEnding(s[:nameStart], "?", "&") {
			kind = lookupKey
		}
		if kind == harmless || name == "PASS" && c == ':' { // a test's verdict
			continue
		}
		near := s[:min(len(s), start+judged)]
		value, quoted := valueAt(near, start, c == '>')
		after := near[value.end:]
		candidate := setting{name: name, before: s[:nameStart], value: s[value.start:value.end], quoted: quoted || c == '>', colon: c == ':'}
		candidate.last = endsLine(after)
		candidate.closed = strings.ContainsAny(near[start:], ")]}>")
		if c == '=' && nameEnd == i && start == i+1 {
			candidate.literal = candidate.isLiteral(after)
		}
		if candidate.secret(kind) {
			if len(near) < len(s) {
				value, _ = valueAt(s, start, c == '>')
			}
			found, i = append(found, value), value.end-1
		}
	}
	return found
}

// mayEndName reports whether c could stand between a name and its value.
func mayEndName(before, c byte) bool {
	return c == '=' || c == ':' || c == '>' || c == ',' || c == ' ' && isLetter(before)
}

// endsLine reports whether only a comment, if anything, comes before the next line.
func endsLine(after string) bool {
	rest := strings.TrimLeft(after, " \t")
	return rest == "" || rest[0] == '\n' || rest[0] == '#' && rest != after
}

// label is the first half of name: X, value: Y. A diff may have the old value between them.
var label = Pattern(`(?i:name|key)\\?["']? *[:=] *\\?["']?([\w.:-]+)(?:[^\w\n]+|[^\w\n]*\n(?:-[^\w\n]*[Vv]alue.*\n)?[^\n]*)$`)

// nameOfValue is the name that Kubernetes, ECS or .NET puts in a field of its own, before the value's.
func nameOfValue(before string) string {
	before = before[max(0, len(before)-2*judged):]
	if !strings.Contains(before, "ame") && !strings.Contains(before, "ey") {
		return ""
	}
	if match := label().FindStringSubmatch(before); match != nil {
		return match[1]
	}
	return ""
}

// isLiteral tells a name=value of a shell, an address or a log from one among the arguments of a call.
func (s setting) isLiteral(after string) bool {
	inList := hasEnding(s.before, "?", "&", ";")
	standsAlone := s.last || strings.HasPrefix(after, " ") || strings.HasPrefix(after, ";") && s.name[0] == 'P'
	return inList || s.name[0] == '-' || isUpper(s.name) || standsAlone && !s.quoted && !mentionsSecret(s.value) && !isExpression(s.value)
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

// valueAfter finds the value of name = value, name: value, name => value, --name value, <name>value or define("NAME", "value").
func valueAfter(s string, nameStart, nameEnd, separator int) (start int, assigns bool) {
	rest := s[separator+1:]
	switch c := s[separator]; {
	case nameEnd-nameStart < len("pwd"), rest == "":
		return 0, false
	case c == ' ':
		isSet := strings.Contains(s[nameStart:nameEnd], "_") && hasEnding(s[:nameStart], "ENV ", " set ")
		assigns = (strings.HasPrefix(s[nameStart:], "--") || isSet) && rest[0] != '-'
	case c == ',':
		argument := strings.TrimLeft(rest, " ")
		assigns = hasEnding(s[:nameStart], `('`, `("`, `( '`, `( "`) && isUpper(s[nameStart:nameEnd]) &&
			strings.IndexAny(argument[:min(1, len(argument))], `"'`) == 0 && !anotherName().MatchString(argument[:min(len(argument), judged)])
	case c == '>':
		assigns = nameStart > 0 && s[nameStart-1] == '<' && isAlphanumeric(rest[0])
	case c == '=' && rest[0] == '>', c == ':' && rest[0] == '=':
		assigns, rest = true, rest[1:]
	default: // not a comparison, C++'s ::, or the line number after a file's name
		assigns = rest[0] != c && (c == '=' || nameStart == 0 || s[nameStart-1] != '/')
	}
	if !assigns {
		return 0, false
	}
	return len(s) - len(strings.TrimLeft(rest, " \t")), true
}

var anotherName = Pattern(`^["'][A-Z]+(?:_[A-Z]+)+["']`)

var nextSetting = Pattern(`^[A-Za-z][\w .-]{0,30}=|^"`)

// valueAt measures the value that begins at start.
func valueAt(s string, start int, inTag bool) (value span, quoted bool) {
	for _, quote := range []string{`"`, `'`, `\"`} {
		if !quoted && strings.HasPrefix(s[start:], quote) {
			start, quoted = start+len(quote), true
			if length, closed := quotedLength(s[start:], quote); closed {
				return span{start, start + length}, true
			}
		}
	}
	end := start
	for ; end < len(s) && (isAlphanumeric(s[end]) || strings.IndexByte(" \t\n\"'`", s[end]) < 0); end++ {
		if c := s[end]; inTag && c == '<' || (c == '&' || c == ';' || c == ',') && nextSetting().MatchString(s[end+1:min(len(s), end+33)]) {
			break
		}
	}
	return span{start, start + len(strings.TrimRight(s[start:end], `,;:.)]}\`))}, quoted
}

// quotedLength looks for the closing quote on the same line.
func quotedLength(s, quote string) (length int, closed bool) {
	for i := 0; i < len(s) && s[i] != '\n'; i++ {
		if strings.HasPrefix(s[i:], quote) {
			return i, true
		}
		if s[i] == '\\' && !strings.HasPrefix(s[i+1:], "\n") {
			i++
		}
	}
	return 0, false
}
