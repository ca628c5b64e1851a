package markdown

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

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
	source, _ = fold(cells.Safe(source), first, options.Unfolded)
	return renderer{source: []byte(source), theme: theme, replaced: options.Replaced}.render(width)
}

// Folds reports whether a comment has <details>.
func Folds(source string) bool {
	_, found := fold(source, ' ', false)
	return found
}

// folder rewrites <details> as Markdown. The parser cannot, since it gives their tags and their content as unrelated blocks.
type folder struct {
	out      strings.Builder
	mark     rune
	unfolded bool
	depth    int
	found    bool
	// untitled is set from a <details> until its summary is written, and summary holds that while it is read.
	untitled bool
	summary  *strings.Builder
}

func fold(source string, mark rune, unfolded bool) (_ string, found bool) {
	f, fence := folder{mark: mark, unfolded: unfolded}, ""
	for line := range strings.Lines(source) {
		bare := strings.TrimLeft(line, " >")
		opener := bare[:len(bare)-len(strings.TrimLeft(bare, "`~"))]
		switch {
		case fence != "":
			if strings.HasPrefix(opener, fence) {
				fence = ""
			}
			f.text(line)
		case len(opener) >= 3 && !strings.Contains(bare[len(opener):], "`"):
			fence = opener
			f.text(line)
		default:
			f.line(line)
		}
	}
	f.title()
	return f.out.String(), f.found
}

func (f *folder) line(rest string) {
	const longestTag = 200
	for {
		at := strings.IndexAny(rest, "<`")
		if at < 0 {
			f.text(rest)
			return
		}
		f.text(rest[:at])
		rest = rest[at:]
		closer, near := ">", rest[1:min(len(rest), longestTag)]
		if rest[0] == '`' {
			closer = "`"
		}
		piece := rest[:strings.Index(near, closer)+2] // or the one character, if it is not closed
		switch {
		case rest[0] == '`':
			f.text(piece)
		case !f.tag(piece):
			piece = "<"
			f.text(piece)
		}
		rest = rest[len(piece):]
	}
}

// tag reports whether it has taken the tag in.
func (f *folder) tag(tag string) bool {
	name, _, _ := strings.Cut(strings.ToLower(strings.Trim(tag, "<>")), " ")
	switch {
	case name == "details":
		f.title()
		f.depth, f.found = f.depth+1, true
		f.untitled = f.unfolded || f.depth == 1
	case f.depth == 0 || name == "":
		return false
	case name == "/details":
		f.title()
		f.depth--
	case name == "summary" && f.untitled:
		f.summary = &strings.Builder{}
	case name == "/summary":
		f.title()
	default: // a summary is shown in bold, whatever its own tags
		return f.summary != nil
	}
	return true
}

func (f *folder) text(s string) {
	switch {
	case f.summary != nil:
		f.summary.WriteString(s)
	case f.untitled && strings.Trim(s, " >\n") == "":
	default:
		f.title()
		if f.depth == 0 || f.unfolded {
			f.out.WriteString(s)
		}
	}
}

func (f *folder) title() {
	if !f.untitled {
		return
	}
	summary := ""
	if f.summary != nil {
		summary = strings.Join(strings.Fields(strings.ReplaceAll(f.summary.String(), "**", "")), " ")
	}
	f.untitled, f.summary = false, nil
	// As an entity, a mark such as + begins no list.
	fmt.Fprintf(&f.out, "&#%d; **%s** ", f.mark, cmp.Or(summary, "Details"))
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
