package markdown

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"pablo/core/markup"
	"pablo/themes"
	"pablo/tui/cells"
)

// CommentOptions say how to draw what only a forge's comments have.
type CommentOptions struct {
	// Unfolded shows what <details> hold. Otherwise each is its summary.
	Unfolded bool
	// Replaced are the lines that a suggestion would remove, each with its leading -.
	Replaced []string
}

// Comment is Render with <details> as folds, and suggestions as diffs.
func Comment(source string, options CommentOptions, width int, theme *themes.Theme) []string {
	mark := theme.Glyphs.Folded
	if options.Unfolded {
		mark = theme.Glyphs.Unfolded
	}
	first, _ := utf8.DecodeRuneInString(mark)
	var folded strings.Builder
	for _, piece := range markup.Pieces(cells.Safe(source)) {
		switch {
		case piece.Summary && (options.Unfolded || piece.Depth == 1):
			// As an entity, a mark such as + begins no list.
			fmt.Fprintf(&folded, "&#%d; **%s** ", first, piece.Text)
		case options.Unfolded || piece.Depth == 0:
			folded.WriteString(piece.Text)
		}
	}
	return renderer{source: []byte(folded.String()), theme: theme, replaced: options.Replaced}.render(width)
}

// Folds reports whether a comment has <details>.
func Folds(source string) bool {
	return slices.ContainsFunc(markup.Pieces(source), func(piece markup.Piece) bool { return piece.Summary })
}

// suggestion is a diff from the lines that it replaces.
func (r renderer) suggestion(code string, width int) []string {
	var diff []string
	for _, line := range r.replaced { // their tabs must be as wide as the source's
		diff = append(diff, "-"+cells.Safe(strings.TrimPrefix(line, "-")))
	}
	for line := range strings.Lines(code) {
		diff = append(diff, "+"+strings.TrimSuffix(line, "\n"))
	}
	return Diff(strings.Join(diff, "\n"), width, r.theme)
}
