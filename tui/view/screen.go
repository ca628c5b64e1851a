package view

import (
	"pablo/core/board"
)

// Screen is everything that a frame shows.
type Screen struct {
	Size
	Header  Header
	Lanes   []board.Lane
	Banners []Banner
	List    List
	// Pane is nil with nothing selected. With Full it takes the place of the list.
	Pane *Pane
	Full bool
	// Doing are the actions under way, and Spin the step of their spinner.
	Doing []string
	Spin  int
	Toast *Toast
	// MoreKey shows messages in full.
	MoreKey string
	Filter  *Filter
	Hints   []Hint
	Dialog  *Dialog
}

// The heights from which there is room for each optional part.
const (
	heightForFooter   = 3
	heightForBanners  = 6
	heightForStrip    = 12
	heightForStatus   = 14
	heightForTopGap   = 22
	heightForStripGap = 28
)

// Draw never exceeds the screen's size, however small.
func (p Painter) Draw(s Screen) Frame {
	if s.Width <= 0 || s.Height <= 0 {
		return Frame{List: Scroll{Top: s.List.Top}}
	}
	c := newCanvas(p, s.Size)
	c.frame.List.Top = s.List.Top
	top, bottom := c.drawTop(s), s.Height
	if s.Height >= heightForFooter {
		bottom--
	}
	status := c.status(s)
	switch {
	case s.Height >= heightForStatus:
		c.drawBody(s, rect{0, top, s.Width, bottom - top - 1}, max(0, len(status)-1))
		c.drawStatus(status, bottom)
		c.drawFooter(s, bottom)
	case len(status) > 0 && s.Filter == nil: // a message takes the footer's row
		c.drawBody(s, rect{0, top, s.Width, bottom - top}, len(status)-1)
		c.drawStatus(status, s.Height)
	default:
		c.drawBody(s, rect{0, top, s.Width, bottom - top}, len(status))
		c.drawStatus(status, bottom)
		c.drawFooter(s, bottom)
	}
	if s.Dialog != nil {
		c.drawDialog(*s.Dialog)
	}
	return c.finish()
}

func (c *canvas) drawTop(s Screen) (rows int) {
	omitted := c.drawHeader(s.Header, s.Spin)
	rows = 1
	if s.Height >= heightForStrip && len(s.Lanes) > 0 && !s.Full {
		if s.Height >= heightForStripGap {
			rows++
		}
		c.drawStrip(s.Lanes, omitted, rows)
		rows++
	}
	if s.Height >= heightForBanners {
		rows += c.drawBanners(s, rows)
	}
	if s.Height >= heightForTopGap {
		rows++
	}
	return rows
}

// drawBody lays out the area as if all of it were free, so that a message over its last rows moves nothing.
func (c *canvas) drawBody(s Screen, area rect, covered int) {
	const (
		alwaysBeside, besideWhenLow = 140, 100
		narrowestPane               = 64
		lowestPane, lowestStack     = 6, 15
	)
	spin, free := c.spinner(s.Spin), area
	free.height -= covered
	needed := s.List.Table.height(compact)
	stacks := area.height >= lowestStack || area.height >= needed+lowestPane
	switch {
	case s.Pane == nil:
		c.drawList(s.List, free, compact, spin)
	case s.Full:
		c.drawPane(*s.Pane, free, s.Pane.Code == nil, spin) // code needs the room
	case area.width >= alwaysBeside || area.width >= besideWhenLow && !stacks:
		list := free
		// The list grows for long titles, while the pane stays wide enough to read.
		list.width = max(area.width/2, min(s.List.Table.wanted(), area.width*62/100, area.width-narrowestPane))
		c.drawList(s.List, list, s.List.Table.densityFor(area.height), spin)
		for y := range free.height {
			c.put(list.width, free.y+y, c.faint.on(c.glyphs.Vertical))
		}
		c.drawPane(*s.Pane, rect{list.width + 2, free.y, free.width - list.width - 2, free.height}, true, spin)
	case stacks:
		most := area.height * 3 / 5
		if needed+max(lowestPane, area.height/4) <= area.height {
			most = max(most, needed) // seeing every task matters more than a few lines of one
		}
		density := s.List.Table.densityFor(area.height * 11 / 20)
		list := free
		list.height = min(s.List.Table.height(density), most, free.height)
		c.drawList(s.List, list, density, spin)
		if list.height < most {
			list.height++
		}
		c.drawPane(*s.Pane, rect{0, free.y + list.height, free.width, free.height - list.height}, false, spin)
	default:
		c.drawList(s.List, free, compact, spin)
	}
}

func (p Painter) spinner(step int) string {
	return p.tones[board.Busy].on(p.glyphs.Spinner[step%len(p.glyphs.Spinner)])
}
