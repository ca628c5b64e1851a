package markdown

import (
	"bytes"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"pablo/tui/cells"
)

// inlines styles what is inside a node. A newline in the source stays one, as it does in an issue on GitHub.
func (r renderer) inlines(parent ast.Node, style lipgloss.Style) string {
	var out, words strings.Builder
	flush := func() {
		out.WriteString(styled(words.String(), style))
		words.Reset()
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		text, isText := node.(*ast.Text)
		if !isText {
			flush()
			out.WriteString(r.inline(node, style))
			continue
		}
		words.WriteString(decode(text.Value(r.source)))
		if text.SoftLineBreak() || text.HardLineBreak() {
			words.WriteByte('\n')
		}
	}
	flush()
	return out.String()
}

func (r renderer) inline(node ast.Node, style lipgloss.Style) string {
	switch node := node.(type) {
	case *ast.Emphasis:
		if node.Level > 1 {
			return r.inlines(node, style.Bold(true))
		}
		return r.inlines(node, style.Italic(true))
	case *gfm.Strikethrough:
		return r.inlines(node, style.Strikethrough(true))
	case *ast.CodeSpan:
		return r.codeSpan(node, style)
	case *ast.Link:
		return r.link(r.inlines(node, r.theme.Link.Inherit(style)), node.Destination)
	case *ast.Image:
		label := strings.TrimSpace("image " + ansi.Strip(r.inlines(node, r.theme.Plain)))
		return r.link(styled("["+label+"]", r.theme.Muted), node.Destination)
	case *ast.AutoLink:
		return r.theme.Link.Render(string(node.Label(r.source)))
	case *ast.RawHTML:
		html := string(node.Segments.Value(r.source))
		if strings.EqualFold(strings.TrimRight(html, " />"), "<br") {
			return "\n"
		}
		return styled(withoutComments(html), style)
	default:
		return r.inlines(node, style)
	}
}

func (r renderer) codeSpan(span *ast.CodeSpan, style lipgloss.Style) string {
	var code []byte
	for node := span.FirstChild(); node != nil; node = node.NextSibling() {
		code = append(code, node.(*ast.Text).Value(r.source)...)
	}
	line := strings.ReplaceAll(string(code), "\n", " ")
	if r.theme.Code.GetForeground() == r.theme.Plain.GetForeground() {
		line = "`" + line + "`" // with no colour, nothing else tells it from prose
	}
	return r.theme.Code.Inherit(style).Render(line)
}

// link writes the address out, so that a label cannot hide where it leads.
func (r renderer) link(label string, destination []byte) string {
	if r.shown[string(destination)] {
		return label
	}
	r.shown[string(destination)] = true
	address := decode(destination)
	if address == "" || address == ansi.Strip(label) {
		return label
	}
	return label + r.theme.Muted.Render(" ("+address+")")
}

// decode resolves backslashes and entities. An entity can name any character, so the result is made safe again.
func decode(source []byte) string {
	const longestEntity = 34
	if !bytes.ContainsAny(source, `\&`) {
		return string(source)
	}
	var out []byte
	for i := 0; i < len(source); i++ {
		rest := source[i:min(len(source), i+longestEntity)]
		end := bytes.IndexAny(rest[1:], `;&\`) + 1
		switch {
		case rest[0] == '\\' && len(rest) > 1 && util.IsPunct(rest[1]):
			out, i = append(out, rest[1]), i+1
		case rest[0] == '&' && rest[end] == ';':
			out, i = append(out, util.ResolveEntityNames(util.ResolveNumericReferences(rest[:end+1]))...), i+end
		default:
			out = append(out, rest[0])
		}
	}
	return strings.ReplaceAll(cells.Safe(string(out)), "\n", " ")
}
