package view

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/lipgloss"

	"pablo/core/board"
	"pablo/core/task"
	"pablo/themes"
	"pablo/tui/cells"
	"pablo/tui/diff"
	"pablo/tui/search"
	"pablo/tui/syntax"
)

// lineStyles are those of the lines with one sign.
type lineStyles struct {
	text, changed [syntax.Kinds]style
	number, sign  style
}

// codeStyles are made when code is first drawn.
type codeStyles struct {
	bySign map[byte]*lineStyles
	found  style
}

func newCodeStyles(theme *themes.Theme) *codeStyles {
	colours := [syntax.Kinds]lipgloss.Style{
		syntax.Plain: theme.Text, syntax.Keyword: theme.Busy, syntax.Type: theme.Code, syntax.Name: theme.Accent,
		syntax.String: theme.Warning, syntax.Number: theme.Code, syntax.Comment: theme.Muted,
	}
	added, removed, tinted := theme.DiffTints()
	side := func(own lipgloss.Style, tints themes.Tints, oneColour bool) *lineStyles {
		s := &lineStyles{number: styleOf(own), sign: styleOf(own.Background(tints.Line))}
		for kind, in := range colours {
			if oneColour {
				in = own
			}
			s.text[kind], s.changed[kind] = styleOf(in.Background(tints.Line)), styleOf(in.Bold(true).Underline(true))
			if tinted {
				s.changed[kind] = styleOf(in.Background(tints.Words))
			}
		}
		return s
	}
	return &codeStyles{
		bySign: map[byte]*lineStyles{' ': side(theme.Muted, themes.Tints{}, false), '+': side(theme.DiffAdded, added, false), '-': side(theme.DiffRemoved, removed, !tinted)},
		found:  styleOf(theme.Warning.Reverse(true)),
	}
}

// Gutter is the room for line numbers, in digits.
type Gutter int

// GutterFor has room for the numbers of all the files.
func GutterFor(files []*diff.File) Gutter {
	highest := 99
	for _, file := range files {
		highest = max(highest, file.Highest)
	}
	return Gutter(len(strconv.Itoa(highest)))
}

// numbers are a line's in both files, or where room is short, only in the newer one that has it.
func (g Gutter) numbers(before, after, width int) string {
	const widthForBoth = 90
	number := func(n int) string {
		if n == 0 {
			return cells.Spaces(int(g) + 1)
		}
		return fmt.Sprintf("%*d ", int(g), n)
	}
	if width < widthForBoth {
		return number(cmp.Or(after, before))
	}
	return number(before) + number(after)
}

// CodeLine is one of a file's lines, wrapped under its number.
func (p Painter) CodeLine(file *diff.File, index int, gutter Gutter, sought search.Text) Body {
	return func(width int) []string {
		line := &file.Lines[index]
		numbers := gutter.numbers(line.Old, line.New, width)
		switch line.Sign {
		case '@':
			return []string{p.cut(p.faint.on(cells.FitRight(p.glyphs.Ellipsis+" ", len(numbers), ""))+"  "+p.note(line.Text), width)}
		case 0:
			return []string{p.cut(numbers+"  "+p.note(line.Text), width)}
		}
		in := p.codeStyles().bySign[line.Sign]
		lines := p.wrapCode(line.Text, p.stylesOf(file, line, sought), in.text[syntax.Plain], max(2, width-len(numbers)-2))
		lead, indent := in.number.on(numbers)+in.sign.on(string(line.Sign)+" "), cells.Spaces(len(numbers))+in.sign.on("  ")
		for i := range lines {
			lines[i], lead = lead+lines[i], indent
		}
		return lines
	}
}

// stylesOf gives the style of each byte of a line.
func (p Painter) stylesOf(file *diff.File, line *diff.Line, sought search.Text) func(at int) *style {
	all := p.codeStyles()
	in, kinds, changed, found := all.bySign[line.Sign], file.Colours(line), line.Changed(), sought.Found(line.Text)
	return func(at int) *style {
		switch {
		case found != nil && found[at]:
			return &all.found
		case changed != nil && changed[at]:
			return &in.changed[kinds[at]]
		}
		return &in.text[kinds[at]]
	}
}

// wrapCode fills each line to the width, where fill has a background.
func (Painter) wrapCode(text string, styleAt func(int) *style, fill style, width int) (lines []string) {
	var line strings.Builder
	from, used := 0, 0
	write := func(to int) {
		if to > from {
			line.WriteString(styleAt(from).on(text[from:to]))
		}
		from = to
	}
	end := func(at int) {
		write(at)
		lines, used = append(lines, line.String()+fill.on(cells.Spaces(width-used))), 0
		line.Reset()
	}
	for at, r := range text {
		size := 1
		if r >= utf8.RuneSelf {
			size = cells.Width(string(r))
		}
		if used+size > width {
			end(at)
		} else if styleAt(at) != styleAt(from) {
			write(at)
		}
		used += size
	}
	end(len(text))
	return lines
}

// FileHeading begins a file.
func (p Painter) FileHeading(file *diff.File, folded bool) Body {
	return func(width int) []string {
		mark, counts := p.glyphs.Unfolded, ""
		if folded {
			mark = p.glyphs.Folded
		}
		if len(file.Lines) > 0 {
			counts = p.lineCounts(file.Added, file.Removed)
		}
		facts := p.dotted(counts, p.note(file.Note), p.note(file.Dull))
		name := p.endOf(file.Path, max(width/2, width-cells.Width(facts)-5))
		title := p.key.on(mark) + " " + p.strong.on(name) + "  " + facts + " "
		return []string{p.cut(title+p.rule(width-cells.Width(title)), width)}
	}
}

// endOf shortens a path from its start, since its end says the most.
func (p Painter) endOf(name string, width int) string {
	name = p.line(name)
	if over := cells.Width(name) - width; over > 0 {
		return p.cut(p.glyphs.Ellipsis+rightOf(name, over+cells.Width(p.glyphs.Ellipsis)), width)
	}
	return name
}

func (p Painter) lineCounts(added, removed int) string {
	count := func(in style, sign string, n int) string {
		if n == 0 {
			return ""
		}
		return in.on(sign + strconv.Itoa(n))
	}
	return cells.Join(" ", count(p.added, "+", added), count(p.removed, "-", removed))
}

func (p Painter) totalCounts(files []*diff.File) string {
	var added, removed int
	for _, file := range files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return p.lineCounts(added, removed)
}

// ThreadAtLine is a thread under its line. One that is adrift has no line here, and so says where it was.
func (p Painter) ThreadAtLine(thread task.ThreadView, gutter Gutter, adrift, unfolded bool) Body {
	const widest = 100
	return func(width int) []string {
		lead := gutter.numbers(0, 0, width) + p.accent.on(p.glyphs.Vertical) + " "
		room := min(widest, width-cells.Width(lead))
		var lines []string
		switch {
		case !thread.Open() && !unfolded:
			first := thread.Comments[0]
			lines = []string{p.cut(p.dotted(p.threadMarks(thread), p.note(first.Author.String()), p.note(first.Body)), room)}
		case adrift:
			lines = p.Thread(thread, unfolded, nil).at(room)
		default:
			for i, comment := range thread.Comments {
				said := p.threadComment(thread, comment, unfolded).at(room)
				if i == len(thread.Comments)-1 && len(said) > 0 {
					said[0] = p.cut(p.dotted(said[0], p.threadMarks(thread)), room)
				}
				lines = append(lines, said...)
			}
			lines = append(lines, p.draft(thread).at(room)...)
		}
		for i := range lines {
			lines[i] = lead + lines[i]
		}
		return lines
	}
}

// Code is the Diff page.
type Code struct {
	Files []*diff.File
	// Threads counts the open ones of each file, and Folded says which are folded.
	Threads []int
	Folded  []bool
	// File is the one that is being read.
	File   int
	Ranges []string
	Range  int
	// Commit is the one that a reviewer has before them, and Outdated is set once another is pushed.
	Commit   task.SHA
	Outdated bool
	// Search takes the place of the file's name, with Found beside it.
	Search *Filter
	Found  string
	// Blocks are the lines. With no files, the pane's body says why.
	Blocks *Blocks
}

// drawCode draws all but the lines, and returns the room for those.
func (c *canvas) drawCode(code Code, area rect) rect {
	const widthForFiles, narrowestFiles, widestFiles, heightForBar = 110, 24, 40, 4
	if area.height >= heightForBar {
		c.drawCodeBar(code, area)
		area.y, area.height = area.y+1, area.height-1
	}
	if area.width < widthForFiles || len(code.Files) < 2 {
		return area
	}
	files := area
	files.width = min(widestFiles, max(narrowestFiles, area.width/5))
	c.drawFiles(code, files)
	area.x, area.width = area.x+files.width+1, area.width-files.width-1
	return area
}

func (c *canvas) drawCodeBar(code Code, at rect) {
	const fewestForName = 50
	var ranges []piece
	for i, name := range code.Ranges {
		ranges = append(ranges, piece{c.tab(name, i == code.Range), Spot{Kind: OnRange, Index: i}})
	}
	if len(ranges) > 1 && widthOf(ranges, 0)+fewestForName > at.width {
		ranges = []piece{{ranges[code.Range].text, Spot{Kind: OnRange, Index: (code.Range + 1) % len(ranges)}}}
	}
	room := at.width - widthOf(ranges, 0) - 2
	var left string
	switch {
	case code.Search != nil:
		found := "  " + c.note(code.Found)
		left = c.key.on("/") + " " + c.fieldLine(code.Search.Field, code.Search.Typing, max(1, room-cells.Width(found)-2)) + found
	case len(code.Files) > 0:
		place := c.placeIn(code)
		left = c.plain.on(c.endOf(code.Files[code.File].Path, max(room/2, room-cells.Width(place)-2))) + "  " + place
	}
	c.put(at.x+1, at.y, c.fit(left, room))
	c.put(at.x+room+2, at.y, c.joinPieces(at.x+room+2, at.y, ranges, 0))
}

func (p Painter) placeIn(code Code) string {
	var commit, files string
	if code.Commit != "" {
		commit = p.note("at " + code.Commit.Short())
	}
	if code.Outdated {
		commit = p.tones[board.Warning].on("at " + code.Commit.Short() + ", pushed since")
	}
	if len(code.Files) > 1 {
		files = p.note(fmt.Sprintf("%d of %d files", code.File+1, len(code.Files))) + " " + p.totalCounts(code.Files)
	}
	return p.dotted(commit, files)
}

// drawFiles lists the files under their folders, with the one that is being read in the middle.
func (c *canvas) drawFiles(code Code, area rect) {
	type entry struct {
		file   int
		folder string
	}
	var entries []entry
	current, folder := 0, ""
	for i := max(0, code.File-area.height); i < min(len(code.Files), code.File+area.height); i++ {
		if dir, _ := path.Split(code.Files[i].Path); dir != folder {
			folder = dir
			if dir != "" {
				entries = append(entries, entry{i, dir})
			}
		}
		if i == code.File {
			current = len(entries)
		}
		entries = append(entries, entry{file: i})
	}
	entries = entries[scrolled(current-area.height/2, area.height, len(entries)).Top:]
	for y := range area.height {
		line := ""
		switch {
		case y >= len(entries):
		case entries[y].folder != "":
			line = " " + c.muted.on(c.endOf(entries[y].folder, area.width-2))
		default:
			line = c.fileEntry(code, entries[y].file, area.width-1)
		}
		if y < len(entries) {
			c.spot(rect{area.x, area.y + y, area.width, 1}, Spot{Kind: OnFile, Index: entries[y].file})
		}
		c.put(area.x, area.y+y, c.fit(line, area.width)+c.faint.on(c.glyphs.Vertical))
	}
}

func (p Painter) fileEntry(code Code, i, width int) string {
	file, in, threads := code.Files[i], p.plain, ""
	folder, name := path.Split(file.Path)
	if code.Folded[i] {
		in = p.muted
	}
	if code.Threads[i] > 0 {
		threads = p.tones[board.Warning].on(p.glyphs.YourTurn + strconv.Itoa(code.Threads[i]))
	}
	line := p.leftAndRight(cells.Spaces(1+min(1, len(folder)))+in.on(p.line(name)), " "+cells.Join(" ", threads, p.lineCounts(file.Added, file.Removed)), width)
	if i == code.File {
		return p.theme.Highlight(line)
	}
	return line
}
