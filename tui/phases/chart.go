package phases

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"pablo/core/board"
	"pablo/core/task"
	"pablo/core/timeline"
	"pablo/tui/cells"
)

const (
	gap                                   = "  "
	narrowestTrack, roomyTrack, wideTrack = 6, 16, 56
)

// The columns to the right of the track.
const (
	verdictColumn = iota
	triesColumn
	tookColumn
	tokensColumn
	costColumn
	columns
)

type figures [columns]string

// layout is the widths of a chart's parts. What has none is left out.
type layout struct {
	label, track int
	figures      [columns]int
}

func (p painter) chart(t timeline.Timeline) []string {
	var total task.Usage
	var labels []string
	var rows []figures
	for _, lane := range t.Lanes {
		row := p.figures(lane.Usage, timeline.Took(lane.Took()))
		row[verdictColumn] = p.in(lane.Standing.Tone, lane.Standing.Text)
		if len(lane.Tries) > 1 {
			row[triesColumn] = p.in(board.Warning, fmt.Sprintf("%d tries", len(lane.Tries)))
		}
		labels, rows = append(labels, p.mark(lane.Standing.Tone)+" "+p.Text.Render(cells.Line(lane.Label))), append(rows, row)
		total = total.Plus(lane.Usage)
	}
	rows = append(rows, p.figures(total, timeline.Took(t.Took)))

	l := p.fitLayout(labels, rows)
	var lines []string
	for i, lane := range t.Lanes {
		lines = append(lines, p.row(l, labels[i], p.track(lane, l.track), rows[i]))
	}
	if len(t.Lanes) > 1 || t.Shortened {
		lines = append(lines, p.row(l, gap+p.Muted.Render("total"), p.axis(t, l.track), rows[len(t.Lanes)]))
	}
	return lines
}

func (p painter) figures(usage task.Usage, took string) figures {
	row := figures{tookColumn: p.in(board.Quiet, took), costColumn: p.in(board.Quiet, timeline.Cost(usage.Cost))}
	if usage.Tokens > 0 {
		row[tokensColumn] = p.in(board.Quiet, timeline.Tokens(usage.Tokens)+" tok")
	}
	return row
}

// fitLayout drops columns of figures, the least useful first, until the track has room.
func (p painter) fitLayout(labels []string, rows []figures) layout {
	l := layout{label: len(gap + "total")}
	for _, label := range labels {
		l.label = max(l.label, cells.Width(label))
	}
	l.label = min(l.label, max(p.width/3, len(gap+"document")))
	l.track = p.width - l.label - len(gap)
	for column := range columns {
		for _, row := range rows {
			l.figures[column] = max(l.figures[column], cells.Width(row[column]))
		}
		if l.figures[column] > 0 {
			l.track -= l.figures[column] + len(gap)
		}
	}
	for _, column := range []int{tokensColumn, verdictColumn, triesColumn, costColumn, tookColumn} {
		wanted := roomyTrack
		if column == costColumn || column == tookColumn {
			wanted = narrowestTrack
		}
		if l.track < wanted && l.figures[column] > 0 {
			l.track, l.figures[column] = l.track+l.figures[column]+len(gap), 0
		}
	}
	l.track = min(l.track, wideTrack)
	if l.track < narrowestTrack {
		l.label, l.track = p.width, 0
	}
	return l
}

func (p painter) row(l layout, label, track string, row figures) string {
	parts := []string{cells.Fit(label, l.label, p.Glyphs.Ellipsis), cells.Fit(track, l.track, "")}
	for column, figure := range row {
		fit := cells.FitRight
		if column == verdictColumn {
			fit = cells.Fit
		}
		parts = append(parts, fit(figure, l.figures[column], ""))
	}
	return cells.Join(gap, parts...)
}

type cell struct {
	glyph string
	tone  board.Tone
}

// track ends an attempt that did not pass with its mark, so that it shows without colour.
func (p painter) track(lane timeline.Lane, width int) string {
	if width == 0 {
		return ""
	}
	bar := "━"
	if len(p.Glyphs.Rule) == utf8.RuneCountInString(p.Glyphs.Rule) { // the theme keeps to ASCII
		bar = "="
	}
	track := slices.Repeat([]cell{{glyph: " "}}, width)
	fill := func(s timeline.Stretch, earliest int, with cell) (end int) {
		from := min(max(earliest, int(math.Round(s.From*float64(width)))), width-1)
		end = max(from+1, int(math.Round(s.To*float64(width))))
		for i := from; i < end; i++ {
			track[i] = with
		}
		return end
	}
	wait := lane.To - lane.From
	for _, try := range lane.Work() {
		wait -= try.To - try.From
	}
	if wait*float64(width) >= 1 {
		fill(lane.Stretch, 0, cell{glyph: p.Glyphs.Separator})
	}
	end := 0
	for _, try := range lane.Work() {
		tone := try.Standing.Tone
		end = fill(try.Stretch, end, cell{bar, tone})
		if tone == board.Bad || tone == board.Warning {
			track[end-1].glyph = p.Mark(tone)
		}
	}
	var out, run strings.Builder
	for i, c := range track {
		run.WriteString(c.glyph)
		if i == width-1 || track[i+1].tone != c.tone {
			out.WriteString(p.Tone(c.tone).Render(run.String()))
			run.Reset()
		}
	}
	return out.String()
}

func (p painter) axis(t timeline.Timeline, width int) string {
	note := ""
	if t.Shortened {
		note = " waits shortened"
	}
	if len(note) >= width {
		note = ""
	}
	return p.Faint.Render(strings.Repeat(p.Glyphs.Rule, width-len(note))) + p.Muted.Render(note)
}
