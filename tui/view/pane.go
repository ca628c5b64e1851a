package view

import (
	"slices"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/tui/cells"
)

// Pane is the detail of one row.
type Pane struct {
	label, title, facts, next string

	Pages    []string
	Page     int
	Body     Body
	Viewport *Viewport
	// Blocks take the place of Body.
	Blocks *Blocks
	// Code is drawn around them.
	Code *Code
	// Log takes the place of the whole pane.
	Log *CheckLog
	// Tail shows the end of the body, wherever it was scrolled to.
	Tail bool
	// Earlier is a start of the body that is scrolled past, as far as the rest fills the pane.
	Earlier Body
	Loading bool
}

// TaskPane begins the pane of a task. key takes its next step.
func (p Painter) TaskPane(card board.Card, key string) Pane {
	state, pull := p.emoji(card.StateName, card.Emoji)+p.plain.on(p.line(card.StateName)), ""
	if card.PR != nil {
		pull = p.note(board.PullStatus(card.PR.PullSummary) + " as " + card.PR.Ref.String())
	}
	pane := Pane{label: p.line(card.Name), title: p.line(card.Title), facts: p.dotted(state, pull, p.note(string(card.Project)), p.note(string(card.Branch)), p.note(card.Stack.String()))}
	if next := card.Next; next.Kind != "" {
		pane.next = p.tones[next.Rank.Tone()].on(p.glyphs.Arrow) + " " + p.step(next.Rank, next.Text, key)
	}
	return pane
}

// RunPane begins the pane of a run.
func (p Painter) RunPane(run query.RunView) Pane {
	return Pane{label: p.line(run.TaskName), title: p.line(run.Title), facts: p.dotted(p.runStatus(run.Status), p.note(string(run.Project)), p.note(string(run.Harness)), p.note(run.Model))}
}

// InboxPane begins the pane of an inbox item.
func (p Painter) InboxPane(item task.InboxItem, several bool) Pane {
	row := p.InboxRow(item, several)
	return Pane{label: row.Label, title: row.Title, facts: p.dotted(p.note(string(item.Project)), row.cells[1])}
}

// drawPane leaves the title out where the row is right above it.
func (c *canvas) drawPane(pane Pane, area rect, titled bool, spin string) {
	// Lines longer than this are hard to read.
	const widest, heightForTitle, heightForFacts, heightForGaps = 120, 4, 10, 12
	if area.height <= 0 {
		return
	}
	c.spot(area, Spot{Kind: OnPane})
	if pane.Log != nil {
		c.drawCheckLog(pane.Log, area)
		return
	}
	x, y, width, end := area.x+1, area.y, min(widest, area.width-3), area.y+area.height
	var head []string
	if titled && area.height >= heightForTitle {
		title := hanging(c.accent.on(pane.label)+"  ", wrapped(c.strong.on(pane.title))).at(width)
		if most := max(1, area.height/8); len(title) > most {
			title = append(title[:most-1], c.cut(title[most-1]+c.glyphs.Ellipsis, width))
		}
		head = title
	}
	if titled && area.height >= heightForFacts {
		head = append(head, c.cut(pane.facts, width))
		if pane.next != "" {
			head = append(head, c.cut(pane.next, width))
		}
		head = append(head, "")
	}
	for _, line := range head {
		c.put(x, y, line)
		y++
	}
	c.drawPages(pane, rect{x, y, area.width - 2, 1}, !titled, spin)
	y++
	switch {
	case pane.Code != nil:
		rest := c.drawCode(*pane.Code, rect{area.x, y, area.width, end - y})
		area.x, area.width, x, y, width = rest.x, rest.width, rest.x+1, rest.y, rest.width-2
	case area.height >= heightForGaps:
		y++
	}
	if pane.Blocks != nil {
		lines, owners, window := c.blocks(pane.Blocks, width, end-y)
		for i, line := range lines {
			c.put(x, y+i, c.fit(line, area.width-2)+c.scrollBar(window, i))
			c.spot(rect{area.x, y + i, area.width, 1}, Spot{Kind: OnBlock, Index: owners[i]})
		}
		c.frame.Pane = window
		return
	}
	pane.Viewport.fill(pane.Body.at(width), area.width-2, end-y)
	if pane.Tail {
		pane.Viewport.GotoBottom()
	}
	if past := len(pane.Earlier.at(width)); past > 0 {
		pane.Viewport.SetYOffset(past + 1)
	}
	lines, window := pane.Viewport.visible()
	for i, line := range lines {
		c.put(x, y+i, line+c.scrollBar(window, i))
	}
	c.frame.Pane = window
}

// drawPages shows as many of the current page's neighbours as fit.
func (c *canvas) drawPages(pane Pane, at rect, labelled bool, spin string) {
	pieces := make([]piece, len(pane.Pages))
	for i, name := range pane.Pages {
		pieces[i] = piece{c.tab(name, i == pane.Page), Spot{Kind: OnPage, Index: i}}
	}
	for len(pieces) > 1 && widthOf(pieces, 0) > at.width {
		if last := len(pieces) - 1; pieces[last].spot.Index-pane.Page > pane.Page-pieces[0].spot.Index {
			pieces = pieces[:last]
		} else {
			pieces = slices.Delete(pieces, 0, 1)
		}
	}
	line, end := c.joinPieces(at.x, at.y, pieces, 0), ""
	if pane.Loading {
		end = " " + spin
	}
	const shortestRule = 4
	room := at.width - cells.Width(line) - cells.Width(end) - 1
	if labelled && room-shortestRule > cells.Width(pane.label) {
		end = " " + c.muted.on(pane.label) + end
		room -= cells.Width(pane.label) + 1
	}
	if room > 0 {
		line += " " + c.rule(room) + end
	}
	c.put(at.x, at.y, line)
}
