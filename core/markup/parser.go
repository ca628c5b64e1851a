// Package markup parses the Markdown that anyone may have written, for the terminal and the web page alike.
package markup

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Parsing takes quadratic time on some inputs, and anyone can write an issue. Past these limits markup stays text.
const (
	deepestNesting = 24
	mostMarks      = 1000
	mostCells      = 10_000
)

// NewParser reads GitHub's tables, task lists and strikethrough too. It is safe for concurrent use.
func NewParser() parser.Parser {
	blocks := parser.DefaultBlockParsers()
	for i, block := range blocks {
		if opener := block.Value.(parser.BlockParser); opener == parser.NewBlockquoteParser() || opener == parser.NewListParser() {
			blocks[i].Value = shallow{opener}
		}
	}
	return parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithInlineParsers(
			util.Prioritized(fuse{key: parser.NewContextKey()}, -1),
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(extension.NewStrikethroughParser(), 500),
		),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithParagraphTransformers(util.Prioritized(modest{extension.NewTableParagraphTransformer()}, 200)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
}

// shallow opens no container that is nested too deeply.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	if len(context.OpenedBlocks()) >= deepestNesting {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, context)
}

// modest makes no table that could have too many cells. Short rows are filled up, so a small text can ask for millions.
type modest struct{ parser.ParagraphTransformer }

func (m modest) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	lines, columns := paragraph.Lines(), 0
	for i := range lines.Len() {
		line := lines.At(i)
		columns = max(columns, bytes.Count(line.Value(reader.Source()), []byte("|")))
	}
	if columns > 0 && columns*lines.Len() <= mostCells {
		m.ParagraphTransformer.Transform(paragraph, reader, context)
	}
}

// fuse takes the marks of a block as text once the block has had too many.
type fuse struct{ key parser.ContextKey }

type markCount struct {
	block ast.Node
	marks int
}

func (fuse) Trigger() []byte { return []byte("*_~`[]!<") }

func (f fuse) Parse(block ast.Node, reader text.Reader, context parser.Context) ast.Node {
	count, _ := context.Get(f.key).(*markCount)
	if count == nil || count.block != block {
		count = &markCount{block: block}
		context.Set(f.key, count)
	}
	count.marks++
	if count.marks <= mostMarks {
		return nil
	}
	_, segment := reader.PeekLine()
	reader.Advance(1)
	return ast.NewTextSegment(segment.WithStop(segment.Start + 1))
}
