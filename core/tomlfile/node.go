// Package tomlfile reads TOML into values that know their file and line, so that each mistake can name both.
package tomlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"pablo/core/fault"
	"pablo/core/text"
)

// Place is a line of a file.
type Place struct {
	File string
	// Line is zero for the file as a whole.
	Line int
}

// Errorf returns a *fault.ConfigError at this place.
func (p Place) Errorf(format string, args ...any) error {
	const longest = 600
	return &fault.ConfigError{File: p.File, Line: p.Line, Problem: text.Cut(text.Line(fmt.Sprintf(format, args...)), longest)}
}

// Node is a TOML value that knows where it was written.
type Node struct {
	File string
	// Key is the full key. The entries of a list share their list's.
	Key   toml.Key
	Value any

	content string
	outline *outline
	offset  int
}

// Name is the last part of the key.
func (n Node) Name() string { return n.Key[len(n.Key)-1] }

// Place is the line on which the value is written.
func (n Node) Place() Place {
	return Place{File: n.File, Line: 1 + strings.Count(n.content[:n.offset], "\n")}
}

// Errorf returns an error at the node's line that begins with its key.
func (n Node) Errorf(format string, args ...any) error {
	return n.Place().Errorf("%s: %s", n.Key, fmt.Sprintf(format, args...))
}

// IsTable reports whether the value has keys of its own.
func (n Node) IsTable() bool {
	_, is := n.Value.(map[string]any)
	return is
}

// Find follows a dotted key.
func (n Node) Find(dotted string) (found Node, ok bool) {
	for name := range strings.SplitSeq(dotted, ".") {
		n, ok = n.Child(name)
		if !ok {
			return Node{}, false
		}
	}
	return n, true
}

// Child is one of a table's entries.
func (n Node) Child(name string) (Node, bool) {
	table, _ := n.Value.(map[string]any)
	value, ok := table[name]
	if !ok {
		return Node{}, false
	}
	child := n
	child.Key, child.Value, child.outline = append(slices.Clip(n.Key), name), value, n.outline.below(name)
	if occurrences := child.outline.from(n.offset); len(occurrences) > 0 {
		child.offset = occurrences[0].offset
	}
	return child, true
}

// Children lists a table's entries in the file's order.
func (n Node) Children() []Node {
	table, _ := n.Value.(map[string]any)
	children := make([]Node, 0, len(table))
	for name := range table {
		child, _ := n.Child(name)
		children = append(children, child)
	}
	slices.SortFunc(children, func(a, b Node) int { return cmp.Or(a.offset-b.offset, strings.Compare(a.Name(), b.Name())) })
	return children
}

// Items lists the entries of a list or of an array of tables. Any other value is a list of one.
func (n Node) Items() []Node {
	var values []any
	var offsets []int
	occurrences := n.outline.from(n.offset)
	switch list := n.Value.(type) {
	case []any:
		values = list
		if len(occurrences) > 0 {
			offsets = occurrences[0].items
		}
	case []map[string]any:
		for _, table := range list {
			values = append(values, table)
		}
		for _, m := range occurrences {
			if m.whole {
				offsets = append(offsets, m.offset)
			}
		}
	default:
		return []Node{n}
	}
	items := make([]Node, len(values))
	for i, value := range values {
		items[i] = n
		items[i].Value = value
		if i < len(offsets) {
			items[i].offset = offsets[i]
		}
	}
	return items
}

// Mismatch refuses a value of the wrong type.
func (n Node) Mismatch(wanted string) error {
	var got string
	switch value := n.Value.(type) {
	case string:
		got = fmt.Sprintf("the text %q", text.Cut(value, 60))
	case int64, float64:
		got = fmt.Sprintf("the number %v", value)
	case bool:
		got = fmt.Sprint(value)
	case []any:
		got = "a list"
	case []map[string]any:
		got = "an array of tables, in double brackets"
	case map[string]any:
		got = "a table"
	default:
		got = "a date or time"
	}
	return n.Errorf("expected %s, but found %s", wanted, got)
}
