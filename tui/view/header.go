package view

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/task"
	"pablo/core/timeline"
	"pablo/tui/cells"
)

// Header answers "does anything need me?".
type Header struct {
	Tally board.Tally
	// Unknown is set while the board has never been read, so that the tally means nothing.
	Unknown bool
	// Project is set when the board is narrowed to one.
	Project task.Project
	Tabs    []Tab
	Tab     int
	Polled  time.Time
	Polling bool
	Spent   task.USD
}

// Tab is one of the main lists. A count of zero is not shown.
type Tab struct {
	Name  string
	Count int
}

// drawHeader takes the fullest wording that fits, and returns the counts that it had no room for.
func (c *canvas) drawHeader(h Header, spin int) (omitted string) {
	const gap, apart = 1, 3
	turn, polled, spent, unread := c.turn(h.Tally), c.polled(h, spin), "", ""
	if h.Spent > 0 {
		spent = c.muted.on(timeline.Cost(h.Spent) + " today")
	}
	if h.Tally.Unread > 0 {
		unread = c.accent.on(fmt.Sprintf("%d new", h.Tally.Unread))
	}
	name, tasks := c.badge.on(" pablo ")+"  ", c.muted.on(english.Count(h.Tally.Tasks, "task"))
	if h.Project != "" {
		tasks = c.note(english.Count(h.Tally.Tasks, "task") + " in " + string(h.Project))
	}
	if h.Tally.Requests > 0 {
		if h.Tally.NeedYou == 0 { // they do
			turn = ""
		}
		turn = c.dotted(turn, c.plain.on(fmt.Sprintf("%d to review", h.Tally.Requests)))
	}
	own, agents := c.note(h.Tally.InProgressWords()), c.tones[board.Busy].on(h.Tally.WithAgentWords())
	if h.Unknown {
		turn, tasks = "", ""
	}
	counts := c.dotted(turn, own, agents)
	all := c.tabs(h)
	wordings := []struct {
		left  string
		tabs  []piece
		right string
	}{
		{name + c.dotted(counts, tasks, unread), all, c.dotted(spent, polled)},
		{name + c.dotted(counts, tasks), all, c.dotted(spent, polled)},
		{name + counts, all, c.dotted(spent, polled)},
		{name + counts, all, c.dotted(c.muted.on(timeline.Cost(h.Spent)), polled)},
		{name + counts, all, polled},
		{name + counts, all, ""},
		{name + turn, all, polled},
		{name + turn, all, ""},
		{name + turn, all[h.Tab : h.Tab+1], ""},
		{turn, nil, ""},
	}
	for i, w := range wordings {
		left, middle, right := cells.Width(w.left)+1, widthOf(w.tabs, gap), cells.Width(w.right)+1
		if right > 1 {
			right += apart
		}
		if left+apart+middle+right > c.Width && i < len(wordings)-1 {
			continue
		}
		x := max(left+apart, min((c.Width-middle)/2, c.Width-right-middle))
		if w.right == "" {
			x = c.Width - 1 - middle
		}
		c.put(min(1, c.Width-1), 0, w.left)
		if len(w.tabs) > 0 {
			c.put(x, 0, c.joinPieces(x, 0, w.tabs, gap))
		}
		if w.right != "" {
			c.put(c.Width-1-cells.Width(w.right), 0, w.right)
		}
		if !strings.Contains(w.left, counts) {
			omitted = c.dotted(own, agents)
		}
		break
	}
	return omitted
}

func (p Painter) turn(tally board.Tally) string {
	if tally.NeedYou == 0 {
		return p.muted.on(tally.NeedsYouWords())
	}
	return p.tones[board.Warning].on(p.glyphs.YourTurn) + p.strong.on(" "+tally.NeedsYouWords())
}

// polled is a time of day, which unlike an age stays true without being drawn again.
func (p Painter) polled(h Header, spin int) string {
	switch {
	case h.Polling:
		return p.spinner(spin) + p.muted.on(" polling")
	case h.Polled.IsZero():
		return ""
	default:
		return p.muted.on("polled " + p.Clock(h.Polled))
	}
}

func (p Painter) tabs(h Header) []piece {
	pieces := make([]piece, len(h.Tabs))
	for i, tab := range h.Tabs {
		name := tab.Name
		if tab.Count > 0 {
			name += " " + strconv.Itoa(tab.Count)
		}
		pieces[i] = piece{p.tab(name, i == h.Tab), Spot{Kind: OnTab, Index: i}}
	}
	return pieces
}

func (p Painter) tab(name string, current bool) string {
	switch {
	case !current:
		return p.muted.on(" " + name + " ")
	case p.reverses:
		return " " + p.underlined.on(name) + " "
	default:
		return p.theme.Highlight(p.key.on(" " + name + " "))
	}
}

// drawStrip counts every lane, and names them where there is room. It ends in the remark, if that fits.
func (c *canvas) drawStrip(lanes []board.Lane, remark string, y int) {
	taken := 0
	if remark != "" {
		taken = cells.Width(remark) + 2
	}
	for _, form := range []struct {
		named, empty bool
		gap          int
	}{{true, true, 3}, {false, true, 3}, {false, true, 2}, {false, true, 1}, {false, false, 1}} {
		var pieces []piece
		for _, lane := range lanes {
			if len(lane.Cards) > 0 || form.empty && !lane.Passing {
				pieces = append(pieces, c.laneCount(lane, form.named))
			}
		}
		if fits := widthOf(pieces, form.gap)+2+taken <= c.Width; fits || !form.empty {
			c.put(1, y, c.joinPieces(1, y, pieces, form.gap))
			if fits && remark != "" {
				c.put(c.Width-1-cells.Width(remark), y, remark)
			}
			return
		}
	}
}

func (p Painter) laneCount(lane board.Lane, named bool) piece {
	count := p.muted
	if len(lane.Cards) > 0 {
		count = p.plain
	}
	if len(lane.Cards) > 0 && lane.Cards[0].Next.Rank.NeedsYou() {
		count = p.strong
	}
	text := p.emoji(lane.Name, lane.Emoji) + count.on(strconv.Itoa(len(lane.Cards)))
	if named {
		text += " " + p.note(lane.Name)
	}
	return piece{text, Spot{Kind: OnLane, Key: Key(lane.Name)}}
}

// emoji ends in a space.
func (p Painter) emoji(state, emoji string) string {
	return cells.Safe(p.theme.Emoji(task.State(state), emoji)) + " "
}
