package forgekit

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"pablo/core/task"
)

// OptionalFields are those of a GraphQL schema that only some servers have, and that pablo can do without.
// A server that lacks one refuses the whole document and runs none of it, so even a mutation may be sent again.
type OptionalFields struct {
	Names   []string
	lacking sync.Map
}

type lack struct {
	host task.Host
	name string
}

// UnknownField is the name of the field that a server says it does not have, if that is what it says.
func UnknownField(message string) string {
	if words := strings.Split(message, "'"); len(words) > 1 && strings.Contains(message, "doesn't exist on type") {
		return words[1]
	}
	return ""
}

// Learn takes in the message of an error that a host has answered with.
func (o *OptionalFields) Learn(host task.Host, message string) {
	if name := UnknownField(message); slices.Contains(o.Names, name) {
		o.lacking.Store(lack{host, name}, true)
	}
}

// Fit takes the fields out of a document that the host is known to lack.
func (o *OptionalFields) Fit(host task.Host, document string) string {
	for _, name := range o.Names {
		if _, lacks := o.lacking.Load(lack{host, name}); lacks {
			document = without(document, name)
		}
	}
	return document
}

// without leaves __typename in a field's place, as a selection may not be empty. The field has no space before its brackets.
func without(document, name string) string {
	var kept strings.Builder
	for document != "" {
		end := strings.IndexFunc(document, func(r rune) bool { return r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if end < 0 {
			end = len(document)
		}
		word, rest := document[:max(end, 1)], document[max(end, 1):]
		if word == name {
			word, rest = "__typename", after(after(rest, '(', ')'), '{', '}')
		}
		kept.WriteString(word)
		document = rest
	}
	return kept.String()
}

// after skips the pair of brackets that a text begins with, if it does.
func after(text string, opening, closing rune) string {
	depth := 0
	for i, r := range text {
		switch {
		case r == opening:
			depth++
		case depth == 0:
			return text[i:]
		case r == closing && depth == 1:
			return text[i+1:]
		case r == closing:
			depth--
		}
	}
	return ""
}
