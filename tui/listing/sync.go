package listing

import (
	"strings"

	"pablo/core/board"
	"pablo/core/engine"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// Sync is a line for each task's branch. A reason is wrapped and never cut, since it may hold its cure.
func (p Printer) Sync(results []rebase.Result) string {
	if len(results) == 0 {
		return p.theme.Muted.Render("There is no open task to sync.")
	}
	rows := make([][]string, len(results))
	for i, result := range results {
		rows[i] = []string{p.in(p.theme.Accent, result.Task.Label()), p.line(string(result.Task.Branch)), p.verdict(board.SyncRemark(result.SyncReport))}
	}
	var lines []string
	for i, line := range p.table([]column{{}, {least: 12}, {least: 30}}, rows) {
		switch why := board.SyncReason(results[i].SyncReport); {
		case why == "":
			lines = append(lines, line)
		case p.piped():
			lines = append(lines, line+"; "+p.line(why))
		default:
			lines = append(append(lines, line), p.hanging(gap+gap, p.in(p.theme.Muted, why))...)
		}
	}
	return strings.Join(lines, "\n")
}

// Report is one run with what it came to.
func (p Printer) Report(run engine.RunView) string {
	return p.section(string(run.Name), p.runSummary(run, nil), p.runBody(run.Run))
}

func (p Printer) lastSync(report *task.SyncReport) (finding string, remarks []string) {
	if report == nil {
		return "", nil
	}
	return p.remark(board.SyncRemark(*report)), []string{p.ago(report.At), board.SyncReason(*report)}
}
