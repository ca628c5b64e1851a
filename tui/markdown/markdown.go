// Package markdown draws GitHub's Markdown as lines for a terminal.
package markdown

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/lipgloss"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"pablo/core/markup"
	"pablo/themes"
	"pablo/tui/cells"
)

// narrowestText is the room that an indent must leave, or it is dropped.
const narrowestText = 8

var sharedParser = sync.OnceValue(markup.NewParser)

// Render returns lines of at most width cells. Whatever the source holds, the only escapes are the theme's.
func Render(source string, width int, theme *themes.Theme) []string {
	return renderer{source: []byte(cells.Safe(source)), theme: theme}.render(width)
}

func (r renderer) render(width int) []string {
	if width <= 0 {
		return nil
	}
	r.shown = map[string]bool{}
	return r.blocks(sharedParser().Parse(text.NewReader(r.source)), width, r.theme.Text)
}

type renderer struct {
	source []byte
	theme  *themes.Theme
	// shown are the addresses that have been written out, each of which is worth its room once.
	shown map[string]bool
	// replaced is as in CommentOptions.
	replaced []string
}

func (r renderer) blocks(parent ast.Node, width int, style lipgloss.Style) []string {
	var lines []string
	list, inList := parent.Parent().(*ast.List)
	tight := inList && list.IsTight
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		block := r.block(node, width, style)
		if len(lines) > 0 && len(block) > 0 && !tight {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}

func (r renderer) block(node ast.Node, width int, style lipgloss.Style) []string {
	switch node := node.(type) {
	case *ast.Heading:
		return paragraph(r.inlines(node, r.headingStyle(node.Level)), width)
	case *ast.Paragraph, *ast.TextBlock:
		return paragraph(r.inlines(node, style), width)
	case *ast.ThematicBreak:
		return []string{r.rule(width)}
	case *ast.FencedCodeBlock:
		language := strings.ToLower(string(node.Language(r.source)))
		return r.code(node, width, language)
	case *ast.CodeBlock:
		return r.code(node, width, "")
	case *ast.HTMLBlock:
		return paragraph(styled(r.html(node), style), width)
	case *ast.Blockquote:
		bar := r.theme.Faint.Render(r.theme.Glyphs.Vertical) + " "
		return indented(bar, bar, width, func(width int) []string { return r.blocks(node, width, r.theme.Muted) })
	case *ast.List:
		return r.list(node, width, style)
	case *gfm.Table:
		return r.table(node, width, style)
	default:
		return r.blocks(node, width, style)
	}
}

func (r renderer) headingStyle(level int) lipgloss.Style {
	if level <= 2 {
		return r.theme.Heading
	}
	return r.theme.Strong
}

func (r renderer) rule(width int) string {
	return r.theme.Faint.Render(strings.Repeat(r.theme.Glyphs.Rule, width))
}

func paragraph(content string, width int) []string {
	if cells.Width(strings.TrimSpace(content)) == 0 {
		return nil
	}
	return cells.Wrap(content, width)
}

// indented puts first before the content's first line, and rest before the others.
func indented(first, rest string, width int, content func(width int) []string) []string {
	room := width - cells.Width(first)
	if room < narrowestText {
		return content(width)
	}
	lines := content(room)
	if len(lines) == 0 {
		lines = []string{""}
	}
	for i, prefix := 0, first; i < len(lines); i, prefix = i+1, rest {
		lines[i] = strings.TrimRight(prefix+lines[i], " ")
	}
	return lines
}

func (r renderer) list(list *ast.List, width int, style lipgloss.Style) []string {
	var lines []string
	digits := len(strconv.Itoa(list.Start + list.ChildCount() - 1))
	for item, number := list.FirstChild(), list.Start; item != nil; item, number = item.NextSibling(), number+1 {
		marker := r.checkBox(item)
		if list.IsOrdered() {
			marker = r.theme.Muted.Render(fmt.Sprintf("%*d.", digits, number)) + " " + marker
		} else if marker == "" {
			marker = r.theme.Muted.Render(r.theme.Glyphs.Bullet) + " "
		}
		if len(lines) > 0 && !list.IsTight {
			lines = append(lines, "")
		}
		content := func(width int) []string { return r.blocks(item, width, style) }
		lines = append(lines, indented(marker, cells.Spaces(cells.Width(marker)), width, content)...)
	}
	return lines
}

func (r renderer) checkBox(item ast.Node) string {
	if !item.HasChildren() {
		return ""
	}
	switch box, isTask := item.FirstChild().FirstChild().(*gfm.TaskCheckBox); {
	case !isTask:
		return ""
	case box.IsChecked:
		return r.theme.Good.Render("[x]") + " "
	default:
		return r.theme.Muted.Render("[ ]") + " "
	}
}

func (r renderer) code(node ast.Node, width int, language string) []string {
	const indent = "  "
	code := strings.Trim(string(node.Lines().Value(r.source)), "\n")
	return indented(indent, indent, width, func(width int) []string {
		switch language {
		case "diff", "patch":
			return Diff(code, width, r.theme)
		case "suggestion":
			return r.suggestion(string(node.Lines().Value(r.source)), width)
		case "range-diff":
			return rangeDiff(code, width, r.theme)
		}
		return cells.Break(styled(code, r.theme.Code), width)
	})
}

// Diff colours a unified diff, in lines of at most width cells.
func Diff(diff string, width int, theme *themes.Theme) []string {
	var lines []string
	for line := range strings.SplitSeq(cells.Safe(diff), "\n") {
		style := theme.Text
		switch first, _, _ := strings.Cut(line, " "); {
		case first == "diff", first == "+++", first == "---":
			style = theme.Strong
		case first == "@@":
			style = theme.DiffHunk
		case strings.HasPrefix(line, "+"):
			style = theme.DiffAdded
		case strings.HasPrefix(line, "-"):
			style = theme.DiffRemoved
		}
		lines = append(lines, cells.Break(styled(line, style), width)...)
	}
	return lines
}

func (r renderer) html(node *ast.HTMLBlock) string {
	source := string(node.Lines().Value(r.source))
	if node.HasClosure() {
		source += string(node.ClosureLine.Value(r.source))
	}
	return strings.TrimSpace(withoutComments(source))
}

// withoutComments keeps a comment that is never closed, so that it cannot hide the rest.
func withoutComments(html string) string {
	var kept strings.Builder
	for {
		before, comment, _ := strings.Cut(html, "<!--")
		_, after, closed := strings.Cut(comment, "-->")
		if !closed {
			return kept.String() + html
		}
		kept.WriteString(before)
		html = after
	}
}

// styled renders line by line, since lipgloss pads a block to its longest line.
func styled(s string, style lipgloss.Style) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = style.Render(line)
		}
	}
	return strings.Join(lines, "\n")
}
