// Package syntax finds the comments, strings, keywords and numbers in a line of code. It knows no grammar, so it
// needs only a diff's few lines, and it has nothing to load.
package syntax

import (
	"slices"
	"strings"
)

// Kind is what a piece of code is.
type Kind uint8

// The kinds. A Name is that of a function, a key or a tag.
const (
	Plain Kind = iota
	Keyword
	Type
	Name
	String
	Number
	Comment
	Kinds
)

// State is what a line begins in. The zero value is the start of a file, and above it count a language's spans.
type State int8

// Unknown is the state in the middle of a file.
const Unknown State = -1

// span is text between two marks, which may run over lines.
type span struct {
	open, close string
	kind        Kind
}

// Language says how one is written. A nil one is plain text.
type Language struct {
	// keywords and types have a space around each word.
	keywords, types string
	// comments begin one that ends with its line.
	comments []string
	spans    []span
	// quotes begin strings that end on their line.
	quotes string
	// key is the character that follows the name of a setting.
	key byte
	// tags is for markup, anyCase for keywords in any letter case, and dashes for names that may have them.
	tags, anyCase, dashes bool
}

const constants = " true false nil null none undefined iota True False None NULL nullptr "

// Scan fills kinds, which is nil or as long as the line, and returns the state of the next line.
func (l *Language) Scan(line string, state State, kinds []Kind) State {
	if l == nil {
		return 0
	}
	marks := func(s span) bool { return strings.Contains(line, s.open) || strings.Contains(line, s.close) }
	if kinds == nil && !slices.ContainsFunc(l.spans, marks) {
		return state
	}
	s := scanner{l, line, kinds}
	at := 0
	if state == Unknown {
		at, state = s.guess()
	}
	for at < len(line) {
		if state > 0 {
			at, state = s.finish(at, at, state)
		} else {
			at, state = s.token(at, state)
		}
	}
	return state
}

type scanner struct {
	*Language
	line  string
	kinds []Kind
}

func (s scanner) mark(from, to int, kind Kind) int {
	for i := from; i < to && s.kinds != nil; i++ {
		s.kinds[i] = kind
	}
	return to
}

// guess recognises the inside of a comment, and the end of a span, whose beginning is above the hunk.
func (s scanner) guess() (at int, state State) {
	bare := strings.TrimSpace(s.line)
	for i, span := range s.spans {
		before, after, ends := strings.Cut(bare, span.close)
		switch {
		case span.open == "/*" && (bare == "*" || strings.HasPrefix(bare, "* ") && !strings.HasSuffix(bare, ";") && !ends):
			return s.mark(0, len(s.line), Comment), Unknown
		case !ends || strings.Trim(after, ",;) ") != "" || strings.ContainsAny(before, s.quotes):
		case span.open != span.close && !strings.Contains(before, span.open),
			span.open == span.close && !strings.ContainsAny(before, "=(,") && !strings.HasSuffix(before, "return "):
			return 0, State(i + 1)
		}
	}
	return 0, Unknown
}

// finish goes through a span that is open at from.
func (s scanner) finish(begin, from int, state State) (int, State) {
	span := s.spans[state-1]
	if i := strings.Index(s.line[from:], span.close); i >= 0 {
		return s.mark(begin, from+i+len(span.close), span.kind), 0
	}
	return s.mark(begin, len(s.line), span.kind), state
}

func (s scanner) token(at int, state State) (int, State) {
	rest := s.line[at:]
	switch {
	case rest[0] == ' ':
		return at + 1, state
	case InWord(rest[0]):
		return s.word(at), state
	}
	for i, span := range s.spans {
		if strings.HasPrefix(rest, span.open) {
			return s.finish(at, at+len(span.open), State(i+1))
		}
	}
	for _, comment := range s.comments {
		if strings.HasPrefix(rest, comment) && (comment != "#" || at == 0 || s.line[at-1] == ' ') {
			return s.mark(at, len(s.line), Comment), state
		}
	}
	if strings.IndexByte(s.quotes, rest[0]) >= 0 {
		return s.quoted(at), state
	}
	return at + 1, state
}

// quoted takes a quote that is never closed for an apostrophe.
func (s scanner) quoted(at int) int {
	for end := at + 1; end < len(s.line); end++ {
		switch s.line[end] {
		case '\\':
			end++
		case s.line[at]:
			if s.isKey(at, end+1) {
				return s.mark(at, end+1, Name)
			}
			return s.mark(at, end+1, String)
		}
	}
	return at + 1
}

func (s scanner) isKey(from, to int) bool {
	after := strings.TrimLeft(s.line[to:], " ")
	return s.key != 0 && after != "" && after[0] == s.key && (strings.Trim(s.line[:from], " -") == "" || !InWord(s.line[from]))
}

// InWord reports whether a byte can be part of a name.
func InWord(b byte) bool {
	return b >= 0x80 || b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

func (s scanner) word(at int) int {
	end, number := at, s.line[at] >= '0' && s.line[at] <= '9'
	for end < len(s.line) && (InWord(s.line[end]) || s.line[end] == '-' && s.dashes || s.line[end] == '.' && (number || s.key == '=')) {
		end++
	}
	if s.kinds == nil {
		return end
	}
	word, before, after := " "+s.line[at:end]+" ", s.line[:at], s.line[end:]
	if s.anyCase {
		word = strings.ToLower(word)
	}
	switch member := strings.HasSuffix(before, "."); {
	case s.tags && (strings.HasSuffix(before, "<") || strings.HasSuffix(before, "</")):
		return s.mark(at, end, Keyword)
	case s.tags && strings.HasPrefix(after, "="), s.isKey(at, end):
		return s.mark(at, end, Name)
	case s.tags:
	case number, !member && strings.Contains(constants, word):
		return s.mark(at, end, Number)
	case !member && strings.Contains(s.keywords, word):
		return s.mark(at, end, Keyword)
	case !member && strings.Contains(s.types, word):
		return s.mark(at, end, Type)
	case strings.HasPrefix(after, "("):
		return s.mark(at, end, Name)
	}
	return end
}
