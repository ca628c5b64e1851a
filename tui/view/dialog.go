package view

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"pablo/core/board"
	"pablo/tui/cells"
)

// Dialog is a box over the rest. Its body or choices scroll; its field and hints stay.
type Dialog struct {
	Title    string
	Body     Body
	Viewport *Viewport
	// Blocks take the place of Body.
	Blocks  *Blocks
	Choices []Choice
	Chosen  int
	Field   *Field
	// Refusal is why it cannot be done as it stands. It stays above the field.
	Refusal string
	Hints   []Hint
	// Wide is for something to read, rather than to answer.
	Wide bool
	// InPlace is for one that the page draws itself. Only its hints are shown, in the footer.
	InPlace bool
}

// Choice is one line of a picker.
type Choice struct {
	Emoji, Key, Name, Note string
	// Faint sets it back from those that matter now.
	Faint bool
	// Path is set for the name of a file, which is shortened from its start.
	Path bool
}

// Field is text being typed, on either side of its cursor.
type Field struct {
	Before, After, Placeholder string
	// Selected shows that typing replaces it all.
	Selected bool
}

func (c *canvas) drawDialog(d Dialog) {
	const usual, wide, edges, heightForGaps = 72, 132, 4, 12
	width := min(usual, c.Width)
	if d.Wide {
		width = max(width, min(wide, c.Width-4))
	}
	inner := max(0, width-edges)
	lines := d.Body.at(inner)
	if len(d.Choices) > 0 {
		lines = c.choices(d, inner)
	}
	var gap, field []string
	if c.Height >= heightForGaps {
		gap = []string{""}
	}
	if d.Field != nil {
		field = slices.Concat(gap, hanging(c.key.on(">")+" ", c.field(*d.Field, max(1, c.Height/5))).at(inner))
	}
	if d.Refusal != "" {
		refusal := c.Message(Toast{Tone: board.Bad, Text: d.Refusal}).at(inner)
		field = slices.Concat(gap, refusal[:min(len(refusal), max(1, c.Height/4))], field)
	}
	pinned := slices.Concat(field, gap, []string{""})
	room := c.Height - 2 - len(pinned) - 3*len(gap)
	shown := min(len(lines), room)
	d.Viewport.fill(lines, inner, shown)
	if len(d.Choices) > 0 {
		d.Viewport.SetYOffset(min(max(d.Viewport.YOffset, d.Chosen-shown+1), d.Chosen))
	}
	lines, window := d.Viewport.visible()
	var owners []int
	if d.Blocks != nil {
		lines, owners, window = c.blocks(d.Blocks, inner, room)
	}
	content := slices.Concat(gap, lines, pinned)
	x, y := (c.Width-width)/2, max(0, (c.Height-len(content)-2)*2/5)

	behind := c.dim()
	content[len(content)-1] = c.hints(x+2, y+len(content), d.Hints, 1, inner)
	// A margin separates the box from the screen behind it. In a narrow window it reaches the edges.
	margin := 2
	if x < 8 {
		margin = x + 1
	}
	for i, line := range c.boxed(d.Title, content, window, len(gap), width) {
		if y+i < c.Height {
			left := max(0, x-margin)
			c.put(left, y+i, cells.Spaces(x-left)+line+cells.Spaces(min(margin, c.Width-x-width))+c.faint.on(rightOf(behind[y+i], x+width+margin)))
		}
	}
	for i := range min(window.Shown, len(d.Choices)) {
		c.spot(rect{x, y + 1 + len(gap) + i, width, 1}, Spot{Kind: OnChoice, Index: window.Top + i})
	}
	for i, block := range owners {
		c.spot(rect{x, y + 1 + len(gap) + i, width, 1}, Spot{Kind: OnBlock, Index: block})
	}
	c.frame.Dialog = window
}

// rightOf is a plain line from a column on. A wide character that straddles it becomes a space.
func rightOf(line string, x int) string {
	left := ansi.Truncate(line, x, "")
	rest := strings.TrimPrefix(line, left)
	if rest == "" || cells.Width(left) == x {
		return rest
	}
	straddling, _ := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
	return " " + rest[len(straddling):]
}

// boxed frames the content, whose scrolling part begins at the row given.
func (p Painter) boxed(title string, content []string, window Scroll, scrollsFrom, width int) []string {
	b := p.glyphs.Border
	edge := func(s string, count int) string { return strings.Repeat(s, max(0, count)) }
	title = " " + p.cut(p.line(title), width-6) + " "
	lines := []string{p.accent.on(b.TopLeft+b.Top) + p.strong.on(title) + p.accent.on(edge(b.Top, width-3-cells.Width(title))+b.TopRight)}
	for i, line := range content {
		lines = append(lines, p.accent.on(b.Left)+" "+p.fit(line, width-4)+p.scrollBar(window, i-scrollsFrom)+p.accent.on(b.Right))
	}
	return append(lines, p.accent.on(b.BottomLeft+edge(b.Bottom, width-2)+b.BottomRight))
}

func (p Painter) choices(d Dialog, width int) []string {
	const usualKey = len("enter")
	widest, widestKey := 0, 0
	for _, choice := range d.Choices {
		widest, widestKey = min(width*3/5, max(widest, cells.Width(p.line(choice.Name)))), min(usualKey, max(widestKey, cells.Width(p.line(choice.Key))))
	}
	lines := make([]string, len(d.Choices))
	for i, choice := range d.Choices {
		name, key := p.plain, p.key
		if choice.Faint {
			name, key = p.muted, p.muted
		}
		if choice.Path {
			choice.Name = p.endOf(choice.Name, widest)
		}
		line := name.on(p.fit(p.line(choice.Name), widest)) + cells.Spaces(columnGap) + p.note(choice.Note)
		if widestKey > 0 {
			line = key.on(p.fit(p.line(choice.Key), max(widestKey, cells.Width(p.line(choice.Key))))) + cells.Spaces(columnGap) + line
		}
		if choice.Emoji != "" {
			line = p.emoji(choice.Name, choice.Emoji) + line
		}
		lines[i] = p.cut("  "+line, width)
		if i == d.Chosen {
			lines[i] = p.selected(" "+line, width)
		}
	}
	return lines
}

// withCursor is the text from the cursor on, with the cursor drawn.
func (p Painter) withCursor(in style, after string) string {
	if after == "" || after[0] == '\n' {
		return p.bar.on(" ") + in.on(after)
	}
	_, size := utf8.DecodeRuneInString(after)
	return p.bar.on(after[:size]) + in.on(after[size:])
}

// field shows the lines that end at the cursor's, up to so many.
func (p Painter) field(f Field, most int) Body {
	before, after := cells.Safe(f.Before), cells.Safe(f.After)
	text := p.plain.on(before) + p.withCursor(p.plain, after)
	switch {
	case before+after == "":
		text = p.withCursor(p.muted, p.line(f.Placeholder))
	case f.Selected:
		text = p.theme.Highlight(p.plain.on(before+after)) + p.withCursor(p.plain, "")
	}
	return func(width int) []string {
		lines := cells.Break(text, width)
		window := scrolled(len(cells.Break(before+" ", width))-most, most, len(lines))
		return lines[window.Top:min(len(lines), window.Top+most)]
	}
}

// fieldLine is a field on one line, which keeps the cursor in view.
func (p Painter) fieldLine(f Field, typing bool, width int) string {
	oneLine := strings.NewReplacer("\n", " ")
	before, after := oneLine.Replace(cells.Safe(f.Before)), oneLine.Replace(cells.Safe(f.After))
	if !typing {
		return p.cut(p.plain.on(before+after), width)
	}
	before = rightOf(before, max(0, cells.Width(before)+2-width))
	return p.cut(p.plain.on(before)+p.withCursor(p.plain, after), width)
}
