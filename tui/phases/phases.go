// Package phases draws a workflow's run for a terminal: a lane over time for each phase, then what each came to.
package phases

import (
	"slices"
	"strings"
	"time"

	"pablo/core/board"
	"pablo/core/task"
	"pablo/core/timeline"
	"pablo/themes"
	"pablo/tui/cells"
)

// Draw returns no line wider than width, and none at all for a run without phases.
func Draw(run task.Run, now time.Time, width int, theme *themes.Theme) []string {
	if len(run.Phases) == 0 || width <= 0 {
		return nil
	}
	p, t := painter{theme, width}, timeline.Of(run, now)
	lines := p.chart(t)
	if account := slices.Concat(p.results(t, run.Hold), p.hold(run)); len(account) > 0 {
		lines = slices.Concat(lines, []string{""}, account)
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(cells.Truncate(line, width, theme.Glyphs.Ellipsis), " ")
	}
	return lines
}

type painter struct {
	*themes.Theme
	width int
}

func (p painter) mark(tone board.Tone) string { return p.Tone(tone).Render(p.Mark(tone)) }

// in is outside text on one line, in a tone.
func (p painter) in(tone board.Tone, s string) string {
	s = cells.Line(s)
	if s == "" {
		return ""
	}
	return p.Tone(tone).Render(s)
}
