package markup

import (
	"cmp"
	"strings"
)

// Piece is a run of Markdown within so many <details>, or the summary that opens the innermost of them.
type Piece struct {
	Text    string
	Depth   int
	Summary bool
}

type folder struct {
	pieces []Piece
	run    strings.Builder
	depth  int
	// untitled is set from a <details> until its summary is written, and summary holds that while it is read.
	untitled bool
	summary  *strings.Builder
}

// Pieces splits a text at its <details>. The parser cannot, since it gives their tags and their content as unrelated blocks.
func Pieces(source string) []Piece {
	f, fence := folder{}, ""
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
	f.endRun()
	return f.pieces
}

func (f *folder) endRun() {
	f.title()
	if f.run.Len() > 0 {
		f.pieces = append(f.pieces, Piece{Text: f.run.String(), Depth: f.depth})
		f.run.Reset()
	}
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
		f.endRun()
		f.depth, f.untitled = f.depth+1, true
	case f.depth == 0 || name == "":
		return false
	case name == "/details":
		f.endRun()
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
		f.run.WriteString(s)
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
	f.pieces = append(f.pieces, Piece{Text: cmp.Or(summary, "Details"), Depth: f.depth, Summary: true})
}
