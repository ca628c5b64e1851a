package cells

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const reset = "\x1b[0m"

// Wrap breaks text into lines of at most width cells: at its newlines, between words, and inside
// a word that is wider than a line. Each line opens and closes its own styles. With no room there are no lines.
func Wrap(s string, width int) []string { return fold(s, width, true) }

// Break is Wrap for code: it fills each line and keeps every space.
func Break(s string, width int) []string { return fold(s, width, false) }

// piece is one character as a reader sees it, or one escape sequence.
type piece struct {
	text  string
	width int
}

func (p piece) escape() bool { return p.text[0] == ansi.ESC }
func (p piece) space() bool  { return p.text == " " }

func fold(s string, width int, byWord bool) []string {
	if width <= 0 {
		return nil
	}
	var out folded
	for line := range strings.SplitSeq(s, "\n") {
		rest := split(line, width)
		for {
			end := lineEnd(rest, width, byWord)
			out.add(rest[:end], byWord)
			rest = rest[end:]
			if len(rest) == 0 {
				break
			}
		}
	}
	return out.lines
}

func split(line string, width int) []piece {
	pieces := make([]piece, 0, len(line))
	for line != "" {
		var p piece
		switch {
		case line[0] == ansi.ESC:
			p.text, _, _, _ = ansi.DecodeSequence(line, ansi.NormalState, nil)
		case line[0] < utf8.RuneSelf: // Width counts it by itself, whatever mark follows
			p = piece{text: line[:1], width: 1}
		default:
			p.text, p.width = ansi.FirstGraphemeCluster(line, ansi.GraphemeWidth)
		}
		line = line[len(p.text):]
		if p.width > width {
			p = piece{text: "?", width: 1}
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// lineEnd counts the pieces of the first line. By word, that includes the spaces at the break.
func lineEnd(pieces []piece, width int, byWord bool) int {
	used, lastBreak := 0, 0
	begun, mayBreak := false, false
	for i, p := range pieces {
		switch {
		case p.width == 0:
			continue
		case byWord && p.space():
			used, mayBreak = used+1, begun
			continue
		case byWord && begun && (mayBreak || p.width > 1): // scripts of wide characters have no spaces to break at
			lastBreak = i
		}
		used += p.width
		if used > width {
			if lastBreak > 0 {
				return lastBreak
			}
			return i
		}
		begun, mayBreak = true, false
	}
	return len(pieces)
}

type folded struct {
	lines []string
	// open are the style sequences in force.
	open string
}

func (f *folded) add(pieces []piece, trim bool) {
	visible := len(pieces)
	for trim && visible > 0 && (pieces[visible-1].space() || pieces[visible-1].width == 0) {
		visible--
	}
	var line strings.Builder
	line.WriteString(f.open)
	for _, p := range pieces[:visible] {
		line.WriteString(p.text)
		f.follow(p)
	}
	for _, p := range pieces[visible:] {
		if !p.space() && !p.escape() {
			line.WriteString(p.text) // an accent on the last letter
		}
	}
	if f.open != "" {
		line.WriteString(reset)
	}
	for _, p := range pieces[visible:] {
		f.follow(p)
	}
	f.lines = append(f.lines, line.String())
}

func (f *folded) follow(p piece) {
	switch {
	case p.text == reset || p.text == ansi.ResetStyle:
		f.open = ""
	case p.escape() && strings.HasSuffix(p.text, "m"):
		f.open += p.text
	}
}
