package listing

import (
	"slices"
	"strconv"
	"strings"

	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline"
	"pablo/tui/phases"
)

// Runs is a table of runs, with the reason beneath each that did not end well.
func (p Printer) Runs(runs []query.RunView) string {
	if len(runs) == 0 {
		return "no runs; `pablo agent NAME` launches one"
	}
	t := p.theme
	projects := several(runs, func(run query.RunView) task.Project { return run.Project })
	rows := make([][]string, len(runs))
	for i, run := range runs {
		rows[i] = slices.Concat(
			[]string{strconv.Itoa(int(run.ID)), p.in(t.Text, string(run.Name)), p.runStatus(run.Status)},
			p.names(run.Task, run.TaskName, run.Project, projects),
			[]string{p.in(t.Text, run.Title), p.in(t.Muted, p.ago(run.Started)), timeline.Took(run.Duration(p.now)), timeline.Tokens(run.Usage.Tokens), timeline.Cost(run.Usage.Cost)},
		)
	}
	table := p.table([]column{
		{heading: "RUN", right: true}, {heading: "NAME", minWidth: 13}, {heading: "STATUS"}, {heading: "TASK", right: p.piped()}, {heading: "ISSUE", dropOrder: 3},
		{heading: "PROJECT", minWidth: 7, dropOrder: 2}, {heading: "TITLE", minWidth: 16, dropOrder: 1}, {heading: "STARTED", right: true, dropOrder: 5},
		{heading: "TOOK", right: true, dropOrder: 6}, {heading: "TOKENS", right: true, dropOrder: 4}, {heading: "COST", right: true, dropOrder: 7},
	}, rows)
	lines := []string{table[0]}
	for i, run := range runs {
		lines = append(lines, table[i+1])
		for _, remark := range []string{run.Error, run.Fallback} {
			if remark != "" {
				lines = append(lines, p.hanging("     ", p.in(t.Muted, remark))...)
			}
		}
	}
	return strings.Join(lines, "\n")
}

func (p Printer) runStatus(status task.RunStatus) string { return p.verdict(timeline.Status(status)) }

// Phases is a workflow's phases as lanes over time, and what each came to. It is empty for any other run.
func (p Printer) Phases(run task.Run) string { return strings.Join(p.phases(run, ""), "\n") }

func (p Printer) phases(run task.Run, indent string) []string {
	// A pipe's lines are never broken. The lanes themselves grow only so far.
	const endless = 1 << 20
	width := min(p.width, widestProse) - len(indent)
	if p.piped() {
		width = endless
	}
	return indented(indent, phases.Draw(run, p.now, width, p.theme))
}
