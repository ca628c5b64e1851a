package listing

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/lipgloss"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/recap"
	"pablo/core/task"
	"pablo/core/timeline"
	"pablo/tui/cells"
)

func (p Printer) since(period recap.Period) string {
	since, layout := period.Since.In(p.now.Location()), "Monday 2 January"
	if since.Year() != p.now.Year() {
		layout += " 2006"
	}
	if period.Until.Sub(since) < 7*24*time.Hour && since.Format("15:04") != "00:00" {
		layout += ", 15:04"
	}
	return "Since " + since.Format(layout)
}

// Digest is fit to paste into a stand-up. A pipe gets a line for each entry.
func (p Printer) Digest(d recap.Digest) string {
	heading := p.since(d.Period)
	if d.Summary() == "" {
		heading += ", nothing has happened"
	}
	var all []recap.Entry
	for _, section := range d.Sections() {
		all = append(all, section.Entries...)
	}
	named := several(all, func(entry recap.Entry) task.Project { return entry.Project })
	lines := p.hanging("", p.in(p.theme.Muted, heading))
	for _, section := range d.Sections() {
		style := p.theme.Strong
		if section.Tone != board.Quiet {
			style = p.theme.Tone(section.Tone).Bold(true)
		}
		lines = append(lines, "", p.in(style, section.Heading))
		for _, entry := range section.Entries {
			lines = append(lines, p.entry(entry, named)...)
		}
	}
	return strings.Join(lines, "\n")
}

func (p Printer) entry(entry recap.Entry, named bool) []string {
	var where string
	if named && !entry.Project.Names(entry.Name) {
		where = string(entry.Project)
	}
	if entry.Pull != nil && (entry.Key != "" || entry.Name == "") {
		where = cells.Join(" ", where, entry.Pull.Ref.String())
	}
	if where != "" {
		where = "(" + where + ")"
	}
	name := cells.Join(" ", p.in(p.theme.Accent, entry.Name), p.in(p.theme.Text, entry.Title), p.in(p.theme.Muted, where))
	details := p.in(p.theme.Muted, strings.Join(entry.Details, "; "))
	bullet := p.in(p.theme.Muted, "-") + " "
	if oneLine := cells.Join(p.in(p.theme.Muted, ":")+" ", name, details); p.piped() || details == "" || cells.Width(bullet+oneLine) <= p.width {
		return p.hanging(bullet, oneLine)
	}
	return append(p.hanging(bullet, name), p.hanging(gap+gap, details)...)
}

// Stats is the figures, with bars for a terminal.
func (p Printer) Stats(s recap.Stats) string {
	if s.Tasks == 0 && len(s.Agents) == 0 {
		return p.in(p.theme.Muted, p.since(s.Period)+", there has been no task of yours")
	}
	figure := func(label, value, remark string) []string {
		return []string{p.in(p.theme.Text, label), p.in(p.theme.Strong, value), p.in(p.theme.Muted, remark)}
	}
	merged, sentBack, runs := "of "+english.Count(s.Tasks, "task"), "", 0
	if s.Merged > 0 {
		merged += ", in a median of " + span(s.ToMerge)
	}
	if s.SentBack > 0 {
		sentBack = fmt.Sprintf("%d sent back", s.SentBack)
	}
	var states, agents []bar
	for _, state := range s.States {
		states = append(states, bar{strings.Join(state.Names, " or "), state.Time.Seconds(), span(state.Time), english.Count(state.Tasks, "task"), p.stateStyle(state.State)})
	}
	for _, agent := range s.Agents {
		runs += agent.Runs
		agents = append(agents, bar{string(agent.Name), float64(agent.Cost), dollars(agent.Cost), english.Count(agent.Runs, "run"), p.theme.Busy})
	}
	figures := [][]string{
		figure("Merged", strconv.Itoa(s.Merged), merged), figure("Rounds of review", strconv.Itoa(s.Rounds), sentBack),
		figure("Red CI", strconv.Itoa(s.RedCI), ""), figure("Failed QA", strconv.Itoa(s.FailedQA), ""),
		figure("Agents", dollars(s.Cost), "for "+english.Count(runs, "run")),
	}
	charts := p.charts(states, agents)
	return cells.Join("\n\n",
		p.in(p.theme.Muted, p.since(s.Period)), strings.Join(p.table([]column{{}, {right: true}, {minWidth: 10}}, figures), "\n"),
		p.section("Time in each state", "", charts[0]), p.section("Cost of each agent", "", charts[1]),
	)
}

func (p Printer) stateStyle(state task.State) lipgloss.Style {
	switch state {
	case task.CIRed, task.TestingFailed:
		return p.theme.Bad
	case task.RequestChanges:
		return p.theme.Warning
	case task.Waiting:
		return p.theme.Muted
	default:
		return p.theme.Accent
	}
}

func dollars(cost task.USD) string { return cmp.Or(timeline.Cost(cost), "$0") }

// span is "40s", "2h05m" or "3d04h".
func span(d time.Duration) string {
	const day = 24 * time.Hour
	if d >= 2*day {
		return fmt.Sprintf("%dd%02dh", d/day, d%day/time.Hour)
	}
	return cmp.Or(timeline.Took(d), "0s")
}

// bar is one line of a chart.
type bar struct {
	label          string
	value          float64
	figure, remark string
	style          lipgloss.Style
}

// charts gives each chart its lines. They share their columns, and each is scaled to its first bar.
func (p Printer) charts(charts ...[]bar) (lines [][]string) {
	const longest = 48
	var label, figure, remark int
	for _, chart := range charts {
		for _, b := range chart {
			label, figure, remark = max(label, cells.Width(p.line(b.label))), max(figure, len(b.figure)), max(remark, len(b.remark))
		}
	}
	room := min(longest, p.width-label-figure-remark-4*len(gap))
	glyph := "■"
	if rule := p.theme.Glyphs.Rule; len(rule) == utf8.RuneCountInString(rule) { // the theme keeps to ASCII
		glyph = "#"
	}
	for _, chart := range charts {
		var drawn []string
		for _, b := range chart {
			track := ""
			if greatest := chart[0].value; room > 0 && b.value > 0 {
				track = b.style.Render(strings.Repeat(glyph, max(1, int(math.Round(b.value/greatest*float64(room))))))
			}
			drawn = append(drawn, gap+spaced(
				cells.Fit(p.in(p.theme.Text, b.label), label, ""), cells.FitRight(p.in(p.theme.Strong, b.figure), figure, ""),
				cells.Fit(track, max(0, room), ""), p.in(p.theme.Muted, b.remark),
			))
		}
		lines = append(lines, drawn)
	}
	return lines
}
