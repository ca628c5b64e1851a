package view

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"pablo/tui/cells"
)

// Size is a window's, in cells.
type Size struct{ Width, Height int }

// Key names a row for as long as it exists.
type Key string

// Frame is a drawn screen.
type Frame struct {
	Text string
	// List, Pane and Dialog are where each has been scrolled to. One that is not on show has none shown.
	List, Pane, Dialog Scroll
	spots              []placed
}

// Scroll is a window on some lines.
type Scroll struct{ Top, Shown, Total int }

func scrolled(top, height, total int) Scroll {
	height = max(0, height)
	return Scroll{Top: max(0, min(top, total-height)), Shown: height, Total: total}
}

// thumb reports whether the scroll bar covers a row of the window.
func (s Scroll) thumb(row int) bool {
	if s.Total <= s.Shown {
		return false
	}
	length := max(1, s.Shown*s.Shown/s.Total)
	start := s.Top * (s.Shown - length) / (s.Total - s.Shown)
	return row >= start && row < start+length
}

func (p Painter) scrollBar(s Scroll, row int) string {
	if s.thumb(row) {
		return p.faint.on(p.glyphs.Vertical)
	}
	return " "
}

// SpotKind is what the pointer is on.
type SpotKind int

// A row's Key is its own, a lane's its state, and a hint's its key. Tabs, pages, choices, blocks, files and ranges have an Index.
const (
	OnNothing SpotKind = iota
	OnTab
	OnLane
	OnRow
	OnPane
	OnPage
	OnHint
	OnChoice
	OnMessage
	OnBlock
	OnFile
	OnRange
)

// Spot is something that can be pointed at.
type Spot struct {
	Kind  SpotKind
	Index int
	Key   Key
}

type rect struct{ x, y, width, height int }

type placed struct {
	rect
	Spot
}

// At is the topmost spot in a cell.
func (f Frame) At(x, y int) Spot {
	for _, s := range slices.Backward(f.spots) {
		if x >= s.x && x < s.x+s.width && y >= s.y && y < s.y+s.height {
			return s.Spot
		}
	}
	return Spot{}
}

// canvas is a frame being drawn. Nothing that is put on it can leave the window.
type canvas struct {
	Painter
	Size
	lines []string
	// used is how far each line reaches.
	used  []int
	frame Frame
}

func newCanvas(p Painter, size Size) *canvas {
	return &canvas{Painter: p, Size: size, lines: make([]string, size.Height), used: make([]int, size.Height)}
}

// put draws over whatever the line has from x on.
func (c *canvas) put(x, y int, s string) {
	if y < 0 || y >= c.Height || x < 0 || x >= c.Width {
		return
	}
	width := cells.Width(s)
	if width > c.Width-x {
		s = c.cut(s, c.Width-x)
		width = cells.Width(s)
	}
	if c.used[y] > x {
		c.lines[y] = cells.Fit(c.lines[y], x, "")
	}
	c.lines[y] += cells.Spaces(x-c.used[y]) + s
	c.used[y] = x + width
}

func (c *canvas) spot(at rect, spot Spot) { c.frame.spots = append(c.frame.spots, placed{at, spot}) }

// piece is part of a line that may be pointed at.
type piece struct {
	text string
	spot Spot
}

func widthOf(pieces []piece, gap int) int {
	width := -gap
	for _, p := range pieces {
		width += cells.Width(p.text) + gap
	}
	return max(0, width)
}

// joinPieces joins pieces for a line that will begin at x, and notes their spots.
func (c *canvas) joinPieces(x, y int, pieces []piece, gap int) string {
	texts := make([]string, len(pieces))
	for i, p := range pieces {
		width := cells.Width(p.text)
		c.spot(rect{x, y, width, 1}, p.spot)
		texts[i], x = p.text, x+width+gap
	}
	return strings.Join(texts, cells.Spaces(gap))
}

// dim fades all that has been drawn, and returns it as plain text.
func (c *canvas) dim() []string {
	plain := make([]string, len(c.lines))
	for y, line := range c.lines {
		plain[y] = ansi.Strip(line)
		c.lines[y] = c.faint.on(plain[y])
	}
	c.frame.spots = nil
	return plain
}

func (c *canvas) finish() Frame {
	c.frame.Text = strings.Join(c.lines, "\n")
	return c.frame
}
