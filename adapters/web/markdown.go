package web

import (
	"fmt"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"pablo/core/markup"
	"pablo/core/text"
)

var converter = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(markup.NewParser()),
		goldmark.WithExtensions(extension.Linkify),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(
			util.Prioritized(safeRenderer{}, 0),
			// The policy forbids style attributes.
			util.Prioritized(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), 1),
			util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 1),
			util.Prioritized(extension.NewTaskCheckBoxHTMLRenderer(), 1),
		)),
	)
})

// markdown renders what anyone may have written. It loads nothing, runs nothing, and links only to the web.
func markdown(source string) string {
	var html strings.Builder
	depth := 0
	closeTo := func(wanted int) {
		for ; depth > wanted; depth-- {
			html.WriteString("</details>\n")
		}
	}
	// Each piece is rendered by itself, so that no text can close an element of the page.
	for _, piece := range markup.Pieces(text.MaskSecrets(source)) {
		if piece.Summary {
			closeTo(piece.Depth - 1)
			html.WriteString("<details><summary>" + escaped(piece.Text) + "</summary>\n")
			depth++
			continue
		}
		closeTo(piece.Depth)
		blank := strings.Trim(piece.Text, " >\n") == ""
		if !blank && converter().Convert([]byte(piece.Text), &html) != nil {
			html.WriteString("<pre>" + escaped(piece.Text) + "</pre>")
		}
	}
	closeTo(0)
	return html.String()
}

func escaped(s string) string { return string(util.EscapeHTML([]byte(s))) }

// safeRenderer replaces the rendering of every node that holds an address or markup, and of headings and fenced code.
type safeRenderer struct{}

func (safeRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindHeading, rendering(heading))
	r.Register(ast.KindFencedCodeBlock, rendering(fenced))
	r.Register(ast.KindHTMLBlock, rendering(func(node *ast.HTMLBlock, source []byte) (string, string) {
		raw := string(node.Lines().Value(source))
		if node.HasClosure() {
			raw += string(node.ClosureLine.Value(source))
		}
		return "<pre>" + escaped(raw), "</pre>\n"
	}))
	r.Register(ast.KindRawHTML, rendering(func(node *ast.RawHTML, source []byte) (string, string) {
		return escaped(string(node.Segments.Value(source))), ""
	}))
	r.Register(ast.KindLink, rendering(func(node *ast.Link, _ []byte) (string, string) { return anchor(node.Destination) }))
	r.Register(ast.KindImage, rendering(func(node *ast.Image, _ []byte) (string, string) {
		before, after := anchor(node.Destination)
		return before + "[image: ", "]" + after
	}))
	r.Register(ast.KindAutoLink, rendering(func(node *ast.AutoLink, source []byte) (string, string) {
		before, after := anchor(node.URL(source))
		return before + escaped(string(node.Label(source))), after
	}))
}

// rendering makes a renderer of what goes before and after a node's children.
func rendering[Node ast.Node](around func(Node, []byte) (before, after string)) renderer.NodeRendererFunc {
	return func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		html, after := around(node.(Node), source)
		if !entering {
			html = after
		}
		_, err := w.WriteString(html)
		return ast.WalkContinue, err
	}
}

func anchor(destination []byte) (before, after string) {
	target := escaped(safeURL(string(util.URLEscape(destination, true))))
	if target == "" {
		return "", ""
	}
	return fmt.Sprintf(`<a href="%s" title="%[1]s" rel="noreferrer">`, target), "</a>"
}

// heading ranks below the page's own.
func heading(node *ast.Heading, _ []byte) (before, after string) {
	level := min(node.Level+2, 6)
	return fmt.Sprintf("<h%d>", level), fmt.Sprintf("</h%d>\n", level)
}

func fenced(node *ast.FencedCodeBlock, source []byte) (before, after string) {
	var html strings.Builder
	// A range-diff is a diff of two patches, indented under the commits that it pairs.
	indent, diff := map[string]string{"diff": "", "range-diff": "    "}[string(node.Language(source))]
	for code := range strings.Lines(string(node.Lines().Value(source))) {
		format := "%s"
		switch {
		case diff && strings.HasPrefix(code, indent+"+"):
			format = "<ins>%s</ins>"
		case diff && strings.HasPrefix(code, indent+"-"):
			format = "<del>%s</del>"
		}
		fmt.Fprintf(&html, format, escaped(code))
	}
	return "<pre><code>" + html.String(), "</code></pre>\n"
}
