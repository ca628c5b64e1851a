package jira

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pablo/core/text"
)

// node is a part of a document in Atlassian Document Format, or a mark on one.
type node struct {
	Type, Text     string
	Attrs          map[string]json.RawMessage
	Content, Marks []node
}

// UnmarshalJSON also takes a bare string, which acli prints in some places.
func (n *node) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		n.Type = "text"
		return json.Unmarshal(raw, &n.Text)
	}
	type fields node
	return json.Unmarshal(raw, (*fields)(n))
}

// attr is the first of the named attributes that is a string or a number.
func (n node) attr(names ...string) string {
	for _, name := range names {
		var written string
		var number json.Number
		if json.Unmarshal(n.Attrs[name], &written) != nil && json.Unmarshal(n.Attrs[name], &number) == nil {
			written = number.String()
		}
		if written != "" {
			return written
		}
	}
	return ""
}

// count is an attribute that is a number from 1 to most.
func (n node) count(name string, most int) int {
	number, _ := strconv.Atoi(n.attr(name)) // zero if it has none
	return min(max(number, 1), most)
}

// renderer writes a document as Markdown. The author's own characters are left unescaped, since
// agents read the result as it is.
type renderer struct {
	// plain leaves out what the author never typed, so that a phrase is found as it reads in Jira.
	plain bool
}

func markdown(document node) string  { return renderer{}.document(document) }
func plainText(document node) string { return renderer{plain: true}.document(document) }

func (r renderer) document(root node) string {
	return strings.TrimSpace(text.Clean(r.blocks([]node{root}, "\n\n")))
}

// blocks takes a run of inline nodes as a paragraph, wherever it stands.
func (r renderer) blocks(nodes []node, gap string) string {
	var parts []string
	for len(nodes) > 0 {
		run := slices.IndexFunc(nodes, node.isBlock)
		if run < 0 {
			run = len(nodes)
		}
		part := r.inlines(nodes[:run])
		if run == 0 {
			part, run = r.block(nodes[0]), 1
		}
		nodes = nodes[run:]
		if strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, gap)
}

// isBlock goes by shape, so that it also fits nodes that ADF has yet to get.
func (n node) isBlock() bool {
	return len(n.Content) > 0 || slices.Contains([]string{"paragraph", "rule", "media", "blockCard", "embedCard", "extension"}, n.Type)
}

func (r renderer) block(n node) string {
	if len(n.Content) == 0 {
		return r.inline(n)
	}
	switch n.Type {
	case "heading":
		return strings.Repeat("#", n.count("level", 6)) + " " + text.Line(r.inlines(n.Content))
	case "bulletList", "orderedList", "taskList", "decisionList":
		return r.list(n)
	case "codeBlock":
		code := renderer{plain: true}.inlines(n.Content)
		fence := text.Fence(code, "```")
		return fence + text.Line(strings.ReplaceAll(n.attr("language"), "`", "")) + "\n" + strings.TrimSuffix(code, "\n") + "\n" + fence
	case "blockquote":
		return prefixed(r.blocks(n.Content, "\n\n"), "> ", "> ")
	case "panel":
		if r.plain { // a quoted verdict does not count, and one in a red box must
			return r.blocks(n.Content, "\n\n")
		}
		kind := []rune(cmp.Or(n.attr("panelType"), "note"))
		return prefixed(r.titled(strings.ToUpper(string(kind[:1]))+string(kind[1:]), n), "> ", "> ")
	case "expand", "nestedExpand":
		return r.titled(n.attr("title"), n)
	case "table":
		return r.table(n)
	}
	return r.blocks(n.Content, "\n\n")
}

func (r renderer) titled(title string, n node) string {
	heading := node{Type: "text", Text: text.Line(title), Marks: []node{{Type: "strong"}}}
	return r.blocks([]node{heading, {Content: n.Content, Type: "paragraph"}}, "\n\n")
}

func (r renderer) list(list node) string {
	const highestStart = 999_999
	var lines []string
	for i, entry := range list.Content {
		marker, box := "- ", ""
		switch {
		case entry.Type == "taskList": // a list of tasks nests beside its items, not inside them
			lines = append(lines, prefixed(r.list(entry), "  ", "  "))
			continue
		case list.Type == "orderedList":
			marker = fmt.Sprintf("%d. ", list.count("order", highestStart)+i)
		case list.Type == "decisionList":
			box = "Decided: "
		case list.Type == "taskList" && entry.attr("state") == "DONE":
			box = "[x] "
		case list.Type == "taskList":
			box = "[ ] "
		}
		gap := "\n"
		if len(entry.Content) > 1 && slices.ContainsFunc(entry.Content[1:], func(n node) bool { return n.isBlock() && !strings.HasSuffix(n.Type, "List") }) {
			gap = "\n\n"
		}
		lines = append(lines, prefixed(box+r.blocks(entry.Content, gap), marker, strings.Repeat(" ", len(marker))))
	}
	return strings.Join(lines, "\n")
}

// table takes the first row as the head, which Markdown cannot do without.
func (r renderer) table(table node) string {
	const widestSpan = 20
	rows, width := make([][]string, len(table.Content)), 1
	// above is, for each column, the first row that no earlier cell reaches down into.
	above := map[int]int{}
	for i, row := range table.Content {
		for _, cell := range row.Content {
			for above[len(rows[i])] > i {
				rows[i] = append(rows[i], "")
			}
			words := strings.ReplaceAll(text.Line(r.blocks(cell.Content, " ")), "|", `\|`)
			for range cell.count("colspan", widestSpan) {
				above[len(rows[i])] = i + cell.count("rowspan", len(rows))
				rows[i], words = append(rows[i], words), ""
			}
		}
		width = max(width, len(rows[i]))
	}
	var lines []string
	for _, cells := range slices.Insert(rows, 1, slices.Repeat([]string{"---"}, width)) {
		lines = append(lines, "| "+strings.Join(append(cells, make([]string, width-len(cells))...), " | ")+" |")
	}
	return strings.Join(lines, "\n")
}

// prefixed puts first before the first line, and rest before the others.
func prefixed(block, first, rest string) string {
	lines := strings.Split(block, "\n")
	for i, line := range lines {
		lines[i] = first + line
		if line == "" {
			lines[i] = strings.TrimRight(first, " ")
		}
		first = rest
	}
	return strings.Join(lines, "\n")
}
