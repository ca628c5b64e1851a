package main

import (
	"cmp"
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	cellWidth, cellHeight = 9, 20
	baseline, margin      = 15, 14
	page, foreground      = "#1b1e24", "#dde1e8"
)

// pen is the style that escape sequences have set.
type pen struct {
	color, background     string
	bold, italic, reverse bool
}

// with applies the parameters of one SGR sequence.
func (p pen) with(sequence string) pen {
	var codes []int
	for code := range strings.SplitSeq(strings.Trim(sequence, "\x1b[m"), ";") {
		n, _ := strconv.Atoi(code) // an empty one is zero
		codes = append(codes, n)
	}
	for i := 0; i < len(codes); i++ {
		switch code := codes[i]; code {
		case 0:
			p = pen{}
		case 1:
			p.bold = true
		case 3:
			p.italic = true
		case 7:
			p.reverse = true
		case 38, 48:
			color := &p.color
			if code == 48 {
				color = &p.background
			}
			*color = fmt.Sprintf("#%02x%02x%02x", codes[i+2], codes[i+3], codes[i+4])
			i += 4
		}
	}
	return p
}

func (p pen) colors() (ink, paper string) {
	ink = cmp.Or(p.color, foreground)
	if p.reverse {
		return cmp.Or(p.background, page), ink
	}
	return ink, p.background
}

// stretch is neighbouring cells that one element can draw: a word, a glyph, or a repeated one.
type stretch struct {
	pen
	column, width int
	text          string
}

func stretches(line string) (all []stretch) {
	var current pen
	var state byte
	for column := 0; line != ""; {
		text, width, size, next := ansi.DecodeSequence(line, state, nil)
		line, state = line[size:], next
		if width == 0 {
			current = current.with(text)
			continue
		}
		if last := len(all) - 1; last >= 0 && all[last].pen == current && continues(all[last].text, text) {
			all[last].text += text
			all[last].width += width
		} else {
			all = append(all, stretch{current, column, width, text})
		}
		column += width
	}
	return all
}

func continues(before, next string) bool {
	inWord := func(b byte) bool { return b > ' ' && b < 0x7f }
	return inWord(before[0]) && inWord(next[0]) || (next == " " || next == "─") && strings.HasPrefix(before, next)
}

// svg gives every character its own position, so that no font can push a column out of line.
func svg(frame string, columns int) string {
	var papers, inks strings.Builder
	lines := strings.Split(frame, "\n")
	for row, line := range lines {
		for _, s := range stretches(line) {
			x, y := margin+s.column*cellWidth, margin+row*cellHeight
			if _, paper := s.colors(); paper != "" {
				papers.WriteString(box(x, y, s.width*cellWidth, cellHeight, paper))
			}
			inks.WriteString(s.draw(x, y))
		}
	}
	width, height := columns*cellWidth+2*margin, len(lines)*cellHeight+2*margin
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[2]d" width="%[1]d" height="%[2]d" role="img" font-size="15"
 font-family="ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace">
<title>pablo's cockpit: tasks with their next steps, beside a review's threads and the replies that are ready to send</title>
<rect width="%[1]d" height="%[2]d" rx="10" fill="%[3]s"/>
<g shape-rendering="crispEdges">
%[4]s</g>
%[5]s</svg>
`, width, height, page, papers.String(), inks.String())
}

func box(x, y, width, height int, fill string) string {
	return fmt.Sprintf("<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n", x, y, width, height, fill)
}

// draw makes shapes of the glyphs that have to join up, which fonts leave gaps between.
func (s stretch) draw(x, y int) string {
	ink, _ := s.colors()
	switch []rune(s.text)[0] {
	case ' ':
		return ""
	case '─':
		return box(x, y+cellHeight/2, s.width*cellWidth, 1, ink)
	case '│':
		return box(x+cellWidth/2, y, 1, cellHeight, ink)
	case '▌':
		return box(x, y, cellWidth/2, cellHeight, ink)
	}
	places, style := []string{strconv.Itoa(x)}, ""
	for i := 1; i < s.width && len(s.text) == s.width; i++ {
		places = append(places, strconv.Itoa(x+i*cellWidth))
	}
	if s.bold {
		style += ` font-weight="bold"`
	}
	if s.italic {
		style += ` font-style="italic"`
	}
	return fmt.Sprintf("<text x=\"%s\" y=\"%d\" fill=\"%s\"%s>%s</text>\n", strings.Join(places, " "), y+baseline, ink, style, html.EscapeString(s.text))
}
