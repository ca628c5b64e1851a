package tomlfile

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// outline says where a key and the keys below it are written. The TOML library lists keys in order
// but keeps their positions to itself, so its nth key is paired with the text's nth header or equals sign.
type outline struct {
	occurrences []occurrence
	children    map[string]*outline
}

type occurrence struct {
	offset int
	// whole is set where the written key ends here, rather than going on to a key below.
	whole bool
	// items are the offsets of the entries, where the value is a list.
	items []int
}

func outlineOf(content string, keys []toml.Key) *outline {
	root := &outline{}
	occurrences := scan(content)
	for i, key := range keys[:min(len(keys), len(occurrences))] {
		at := root
		for depth, name := range key {
			at = at.below(name)
			m := occurrences[i]
			m.whole = depth == len(key)-1
			at.occurrences = append(at.occurrences, m)
		}
	}
	return root
}

func (o *outline) below(name string) *outline {
	if o.children == nil {
		o.children = map[string]*outline{}
	}
	if o.children[name] == nil {
		o.children[name] = &outline{}
	}
	return o.children[name]
}

func (o *outline) from(offset int) []occurrence {
	first, _ := slices.BinarySearchFunc(o.occurrences, offset, func(m occurrence, offset int) int { return m.offset - offset })
	return o.occurrences[first:]
}

// scanner finds the headers, equals signs and list entries of a text that is known to be valid TOML.
type scanner struct {
	occurrences []occurrence
	// open has an entry for each open bracket: the occurrence whose list it began, or notAList.
	open []int
	// previous is the last character that was neither space nor comment, or a newline that ended a statement.
	previous byte
}

const notAList = -1

func scan(content string) []occurrence {
	s := scanner{previous: '\n'}
	for i := 0; i < len(content); i++ {
		switch c := content[i]; c {
		case ' ', '\t', '\r':
		case '#':
			comment, _, _ := strings.Cut(content[i:], "\n")
			i += len(comment) - 1
		case '\n':
			if len(s.open) == 0 {
				s.previous = c
			}
		case '"', '\'':
			s.see(c, i)
			i += quotedLength(content[i:]) - 1
		default:
			s.see(c, i)
		}
	}
	return s.occurrences
}

func (s *scanner) see(c byte, offset int) {
	depth := len(s.open)
	if depth > 0 && s.open[depth-1] != notAList && (s.previous == '[' || s.previous == ',') && c != ']' {
		list := &s.occurrences[s.open[depth-1]]
		list.items = append(list.items, offset)
	}
	if c == '=' || c == '[' && s.previous == '\n' {
		s.occurrences = append(s.occurrences, occurrence{offset: offset})
	}
	switch {
	case c == '[' && s.previous == '=':
		s.open = append(s.open, len(s.occurrences)-1)
	case c == '[' || c == '{':
		s.open = append(s.open, notAList)
	case (c == ']' || c == '}') && depth > 0:
		s.open = s.open[:depth-1]
	}
	s.previous = c
}

// quotedLength measures the string with which s begins, quotes included.
func quotedLength(s string) int {
	quote, delimiter := s[0], s[:1]
	if triple := strings.Repeat(delimiter, 3); strings.HasPrefix(s, triple) {
		delimiter = triple
	}
	for i := len(delimiter); i < len(s); i++ {
		if quote == '"' && s[i] == '\\' {
			i++
		} else if strings.HasPrefix(s[i:], delimiter) {
			// A multi-line string may end in quotes of its own.
			return len(s) - len(strings.TrimLeft(s[i:], s[:1]))
		}
	}
	return len(s)
}
