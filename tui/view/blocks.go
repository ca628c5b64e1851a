package view

// Blocks is a list to select from, whose entries are any number of lines high. Only those in view are laid out,
// so its length costs nothing. The cockpit moves it, and drawing gives it its size.
type Blocks struct {
	// Bodies should be Cached, unless they are cheap.
	Bodies []Body
	// Fixed counts the leading ones that cannot be selected.
	Fixed int
	// Gap puts a blank line between them.
	Gap      bool
	Selected int
	// NoCursor hides the selection.
	NoCursor bool
	// Even is set where nearly all are one line high, so that the scroll bar need only count them.
	Even bool
	// Margin is how many lines a move keeps in view below the cursor.
	Margin int

	top           position
	width, height int
	// reveal is the edge of the selected block that the next drawing brings into view.
	reveal edge
	// heights are those last seen, for the scroll bar.
	heights map[int]int
}

// position is a line of a block. Past its last is the gap.
type position struct{ block, line int }

func (p position) before(other position) bool {
	return p.block < other.block || p.block == other.block && p.line < other.line
}

type edge int

const (
	noEdge edge = iota
	firstLine
	lastLine
)

// cursorWidth is the room before each line.
const cursorWidth = 2

func (b *Blocks) lines(block int) []string {
	lines := b.Bodies[block].at(b.width - cursorWidth)
	if b.Even {
		return lines
	}
	if b.heights == nil {
		b.heights = map[int]int{}
	}
	b.heights[block] = len(lines)
	return lines
}

// span is a block's height with the gap after it.
func (b *Blocks) span(block int) int {
	height := len(b.lines(block))
	if b.Gap && height > 0 && block < len(b.Bodies)-1 {
		height++
	}
	return height
}

// moved is so many lines on from a position. It stops at the first line, and just past the last.
func (b *Blocks) moved(from position, by int) position {
	at := position{from.block, from.line + by}
	for at.line < 0 && at.block > 0 {
		at.block--
		at.line += b.span(at.block)
	}
	for at.block < len(b.Bodies)-1 && at.line >= b.span(at.block) {
		at.line -= b.span(at.block)
		at.block++
	}
	return position{at.block, max(0, min(at.line, b.span(at.block)))}
}

func (b *Blocks) end() position { return position{b.Selected, len(b.lines(b.Selected))} }

// settle makes the selection and the view valid again, whatever has changed.
func (b *Blocks) settle() {
	last := len(b.Bodies) - 1
	b.Selected = min(max(b.Selected, b.Fixed), last)
	b.top = b.moved(position{min(b.top.block, last), b.top.line}, 0)
	if b.reveal != noEdge {
		if lowest := b.moved(b.end(), min(b.Margin, b.height/3)-b.height); b.top.before(lowest) {
			b.top = lowest
		}
		if start := (position{block: b.Selected}); start.before(b.top) && (b.reveal == firstLine || len(b.lines(b.Selected)) <= b.height) {
			b.top = start
		}
	}
	b.top, b.reveal = b.moved(b.moved(b.top, b.height), -b.height), noEdge
}

// Select moves the cursor to a block, and brings that into view.
func (b *Blocks) Select(block int) {
	b.Selected, b.reveal = max(b.Fixed, min(block, len(b.Bodies)-1)), firstLine
	if block <= b.Fixed {
		b.top = position{}
	}
}

// Show moves the cursor to a block, with so many others in view above it.
func (b *Blocks) Show(block, above int) {
	b.Selected, b.top, b.reveal = block, position{block: max(0, block-above)}, firstLine
}

// Above counts the blocks in view above the cursor.
func (b *Blocks) Above() int { return max(0, b.Selected-b.top.block) }

// RevealEnd keeps the last line of the selected block in view, for text that is being typed there.
func (b *Blocks) RevealEnd() { b.reveal = lastLine }

// Step moves the cursor by so many blocks. A single step first scrolls through what is out of view of the selected one.
func (b *Blocks) Step(by int) {
	if len(b.Bodies) == 0 {
		return
	}
	b.settle()
	half := max(1, b.height/2)
	switch {
	case b.Fixed >= len(b.Bodies):
		b.Scroll(by)
	case by == 1 && b.height > 0 && b.moved(b.top, b.height).before(b.end()):
		b.top = b.moved(b.top, half)
	case by == -1 && (position{block: b.Selected}).before(b.top), by == -1 && b.Selected == b.Fixed:
		b.top = b.moved(b.top, -half)
	default:
		b.Select(b.Selected + by)
	}
}

// Scroll moves the view by so many lines, and takes the cursor along if it would be left behind.
func (b *Blocks) Scroll(by int) {
	if len(b.Bodies) == 0 {
		return
	}
	b.settle()
	b.top = b.moved(b.top, by)
	b.settle()
	first, last := b.moved(b.top, 1).block, b.moved(b.top, b.height-1).block
	if b.Selected > last || !b.top.before(b.end()) {
		b.Selected = max(b.Fixed, min(max(b.Selected, first), last))
	}
}

// blocks gives the lines in view, which may be fewer than height, and the block that each belongs to.
func (p Painter) blocks(b *Blocks, width, height int) (lines []string, owners []int, window Scroll) {
	b.width, b.height = width, max(0, height)
	if len(b.Bodies) == 0 {
		return nil, nil, Scroll{Shown: b.height}
	}
	b.settle()
	for at := b.top; at.block < len(b.Bodies) && len(lines) < height; at = (position{block: at.block + 1}) {
		lead, own := "  ", b.lines(at.block)
		if at.block == b.Selected && at.block >= b.Fixed && !b.NoCursor {
			lead = p.accent.on(p.glyphs.Selection) + " "
		}
		for span := b.span(at.block); at.line < span && len(lines) < height; at.line++ {
			line := ""
			if at.line < len(own) {
				line = lead + own[at.line]
			}
			lines, owners = append(lines, line), append(owners, at.block)
		}
	}
	if b.Even && len(owners) > 0 {
		return lines, owners, Scroll{Top: b.top.block, Shown: b.height, Total: len(b.Bodies) + len(lines) - (owners[len(owners)-1] - b.top.block + 1)}
	}
	return lines, owners, b.window()
}

// window guesses the height of the blocks that have never been in view.
func (b *Blocks) window() Scroll {
	const usual = 5
	window := Scroll{Top: b.top.line, Shown: b.height}
	for block := range b.Bodies {
		height, known := b.heights[block]
		if !known {
			height = usual
		}
		if b.Gap && height > 0 && block < len(b.Bodies)-1 {
			height++
		}
		window.Total += height
		if block < b.top.block {
			window.Top += height
		}
	}
	return window
}
