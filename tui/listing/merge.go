package listing

import (
	"fmt"
	"strings"

	"pablo/core/board"
	"pablo/core/merge"
	"pablo/core/task"
)

// MergePlan is what the user is about to merge.
func (p Printer) MergePlan(plan merge.Plan, decided task.Merge) string {
	pr := plan.Task.PR
	lines := p.hanging(p.in(p.theme.Accent, pr.Ref.String())+gap, p.in(p.theme.Strong, pr.Title))
	lines = append(lines, p.hanging(gap, p.line(fmt.Sprintf("%s at %s %s %s", pr.Branch, pr.Head.Short(), p.theme.Glyphs.Arrow, pr.Base)))...)
	add := func(tone board.Tone, words string) {
		lines = append(lines, p.hanging(gap+p.in(p.theme.Tone(tone), p.theme.Mark(tone))+" ", p.line(words))...)
	}
	for _, remark := range plan.Remarks(decided) {
		add(remark.Tone, remark.Text)
	}
	return strings.Join(lines, "\n")
}
