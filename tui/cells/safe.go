package cells

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"pablo/core/text"
)

const (
	tabStop        = 4
	joiner         = '\u200d'
	nonJoiner      = '\u200c'
	firstFlagHalf  = '\U0001F1E6'
	lastFlagHalf   = '\U0001F1FF'
	firstPictogram = '\u2190'
)

// decorations change the width of the character before them in some terminals and not in others.
var decorations = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x20e3, Hi: 0x20e3, Stride: 1}, {Lo: 0xfe00, Hi: 0xfe0f, Stride: 1}},
	R32: []unicode.Range32{{Lo: 0x1f3fb, Hi: 0x1f3ff, Stride: 1}},
}

// recentEmoji came after Unicode 13. A terminal with older tables gives them no cell, or one.
var recentEmoji = &unicode.RangeTable{R32: []unicode.Range32{
	{Lo: 0x1f6d8, Hi: 0x1f6df, Stride: 1},
	{Lo: 0x1f7f0, Hi: 0x1f7f0, Stride: 1},
	{Lo: 0x1f979, Hi: 0x1f979, Stride: 1},
	{Lo: 0x1f9cc, Hi: 0x1f9cc, Stride: 1},
	{Lo: 0x1fa75, Hi: 0x1fa77, Stride: 1},
	{Lo: 0x1fa7b, Hi: 0x1fa7f, Stride: 1},
	{Lo: 0x1fa87, Hi: 0x1fa8f, Stride: 1},
	{Lo: 0x1faa9, Hi: 0x1faaf, Stride: 1},
	{Lo: 0x1fab7, Hi: 0x1fabf, Stride: 1},
	{Lo: 0x1fac3, Hi: 0x1facf, Stride: 1},
	{Lo: 0x1fad7, Hi: 0x1faff, Stride: 1},
}}

// Safe makes outside text fit to draw: no escapes, no controls but newline, tabs as spaces, and
// nothing that terminals measure differently. A composed emoji becomes its first part, a flag its letters.
func Safe(s string) string {
	s = text.Clean(s)
	if utf8.RuneCountInString(s) < len(s) {
		s = dropUnevenWidths(s)
	}
	return expandTabs(s)
}

// Line is Safe on a single line, for titles and names.
func Line(s string) string { return text.Line(Safe(s)) }

// Code is Safe for a line of code, in which a character that takes no room can change what it does.
// Such a one is spelled out, unless it joins the letters of a script or the parts of an emoji.
func Code(s string) string {
	if utf8.RuneCountInString(s) == len(s) {
		return Safe(s)
	}
	var out strings.Builder
	var last rune
	for _, r := range s {
		joins := (r == joiner || r == nonJoiner) && last >= utf8.RuneSelf
		if r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, recentEmoji) && !joins {
			fmt.Fprintf(&out, "<%U>", r)
		} else {
			out.WriteRune(r)
		}
		last = r
	}
	return Safe(out.String())
}

func dropUnevenWidths(s string) string {
	joined := false
	return strings.Map(func(r rune) rune {
		afterJoiner := joined
		joined = r == joiner
		switch {
		case r < utf8.RuneSelf, r == nonJoiner:
			return r
		case r >= firstFlagHalf && r <= lastFlagHalf:
			return 'A' + r - firstFlagHalf
		case afterJoiner && r >= firstPictogram && unicode.IsSymbol(r):
			return -1
		case unicode.In(r, decorations, recentEmoji), !unicode.IsGraphic(r) && !unicode.Is(unicode.Co, r):
			return -1
		}
		return r
	}, s)
}

func expandTabs(s string) string {
	if !strings.Contains(s, "\t") {
		return s
	}
	var out strings.Builder
	out.Grow(len(s) + (tabStop-1)*strings.Count(s, "\t"))
	for line := range strings.Lines(s) {
		column := 0
		for more := true; more; {
			var before string
			before, line, more = strings.Cut(line, "\t")
			out.WriteString(before)
			if more {
				column += Width(before)
				gap := tabStop - column%tabStop
				out.WriteString(Spaces(gap))
				column += gap
			}
		}
	}
	return out.String()
}
