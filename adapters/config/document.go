package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"pablo/core/fault"
	"pablo/core/text"
)

// Place is where the configuration says something.
type Place struct {
	File string
	// Line is zero where no one line is to blame.
	Line int
}

// Errorf returns a *engine.ConfigError at this place.
func (p Place) Errorf(format string, args ...any) error {
	const longest = 600
	return &fault.ConfigError{File: p.File, Line: p.Line, Problem: text.Cut(text.Line(fmt.Sprintf(format, args...)), longest)}
}

type document struct{ file, text string }

// node is a TOML value that knows where it was written.
type node struct {
	doc *document
	// key is the full key. The entries of a list share their list's.
	key     toml.Key
	value   any
	outline *outline
	offset  int
}

func parse(file, content string) (node, error) {
	var values map[string]any
	meta, err := toml.Decode(content, &values)
	if err != nil {
		return node{}, explainSyntax(file, content, err)
	}
	return node{doc: &document{file, content}, value: values, outline: outlineOf(content, meta.Keys())}, nil
}

func explainSyntax(file, content string, err error) error {
	syntax, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return Place{File: file}.Errorf("%v", err)
	}
	lines := strings.Split(content, "\n")
	number := min(max(syntax.Position.Line, 1), len(lines))
	if start := syntax.Position.Start; start > 0 && start < len(content) {
		// The library counts a line that ends too early as the next one.
		number = 1 + strings.Count(content[:start], "\n")
	}
	at, line := Place{File: file, Line: number}, lines[number-1]
	_, value, assigns := strings.Cut(line, "=")
	value = strings.TrimSpace(value)
	slip, slipped := text.TypingSlip(line)
	switch {
	case strings.Contains(syntax.Message, "already"):
		return at.Errorf("%s Keep only one.", syntax.Message)
	case strings.HasPrefix(line, "```"):
		return at.Errorf("this is not valid TOML: the line is a Markdown fence that was copied along; remove it")
	case slipped:
		return at.Errorf("this is not valid TOML: %s", slip)
	case assigns && value != "" && !strings.ContainsAny(value, `"'[{`):
		return at.Errorf("this is not valid TOML: %s; text and durations go in quotes", syntax.Message)
	default:
		return at.Errorf("this is not valid TOML: %s", syntax.Message)
	}
}

func (n node) name() string { return n.key[len(n.key)-1] }

func (n node) place() Place {
	return Place{File: n.doc.file, Line: 1 + strings.Count(n.doc.text[:n.offset], "\n")}
}

// errorf blames the node's line and names its key.
func (n node) errorf(format string, args ...any) error {
	return n.place().Errorf("%s: %s", n.key, fmt.Sprintf(format, args...))
}

func (n node) isTable() bool {
	_, is := n.value.(map[string]any)
	return is
}

// find follows a dotted key.
func (n node) find(dotted string) (found node, ok bool) {
	for name := range strings.SplitSeq(dotted, ".") {
		n, ok = n.child(name)
		if !ok {
			return node{}, false
		}
	}
	return n, true
}

func (n node) child(name string) (node, bool) {
	table, _ := n.value.(map[string]any)
	value, ok := table[name]
	if !ok {
		return node{}, false
	}
	child := node{doc: n.doc, key: append(slices.Clip(n.key), name), value: value, outline: n.outline.below(name), offset: n.offset}
	if mentions := child.outline.from(n.offset); len(mentions) > 0 {
		child.offset = mentions[0].offset
	}
	return child, true
}

// children lists a table's entries in the file's order.
func (n node) children() []node {
	table, _ := n.value.(map[string]any)
	children := make([]node, 0, len(table))
	for name := range table {
		child, _ := n.child(name)
		children = append(children, child)
	}
	slices.SortFunc(children, func(a, b node) int { return cmp.Or(a.offset-b.offset, strings.Compare(a.name(), b.name())) })
	return children
}

// items lists the entries of a list or of an array of tables. Any other value is a list of one.
func (n node) items() []node {
	var values []any
	var offsets []int
	mentions := n.outline.from(n.offset)
	switch list := n.value.(type) {
	case []any:
		values = list
		if len(mentions) > 0 {
			offsets = mentions[0].items
		}
	case []map[string]any:
		for _, table := range list {
			values = append(values, table)
		}
		for _, m := range mentions {
			if m.whole {
				offsets = append(offsets, m.offset)
			}
		}
	default:
		return []node{n}
	}
	items := make([]node, len(values))
	for i, value := range values {
		items[i] = n
		items[i].value = value
		if i < len(offsets) {
			items[i].offset = offsets[i]
		}
	}
	return items
}

// mismatch refuses a value of the wrong type.
func (n node) mismatch(wanted string) error {
	var got string
	switch value := n.value.(type) {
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
	return n.errorf("expected %s, but found %s", wanted, got)
}
