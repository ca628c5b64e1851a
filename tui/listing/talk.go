package listing

import (
	"strings"

	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/timeline"
	"pablo/tui/cells"
	"pablo/tui/markdown"
)

// messages are the sections that come before a run's own: what the user has told its agent, and what that had said before.
func (p Printer) messages(run task.Run) (sections []string) {
	for _, m := range run.Messages {
		listener := string(timeline.Listener(run, m))
		about := p.dotted(p.in(p.theme.Muted, "to "+listener+", "+p.ago(m.At)), p.remark(timeline.Delivery(run, m)))
		var lines []string
		for line := range strings.SplitSeq(text.Clean(m.Text), "\n") {
			lines = append(lines, p.hanging(gap+p.theme.Accent.Render(p.theme.Glyphs.Vertical)+" ", p.theme.Strong.Render(cells.Safe(line)))...)
		}
		sections = append(sections, p.section(listener, "", p.report(m.After)), p.section("you", about, lines))
	}
	return sections
}

func (p Printer) doing(run task.Run) []string {
	if run.Doing == "" {
		return nil
	}
	return p.hanging(gap+p.theme.Muted.Render(p.theme.Glyphs.Arrow)+" ", p.line(run.Doing))
}

// workSoFar is left as the patch that it is for a pipe.
func (p Printer) workSoFar(diff string) string {
	switch {
	case diff == "":
		return ""
	case p.piped():
		return p.section("Its changes so far", "", []string{"", diff})
	}
	return p.section("Its changes so far", "", indented(gap, markdown.Diff(diff, p.width-len(gap), p.theme)))
}
