package listing

import (
	"strings"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// Sync is a line for each task's branch. A reason is wrapped and never cut, since it may hold its cure.
func (p Printer) Sync(results []rebase.Result, nameOf func(task.Task) string) string {
	if len(results) == 0 {
		return p.theme.Muted.Render("there is no open task to sync")
	}
	projects := several(results, func(result rebase.Result) task.Project { return result.Task.Project })
	rows := make([][]string, len(results))
	for i, result := range results {
		t := result.Task
		rows[i] = append(p.names(t.ID, nameOf(t), t.Project, projects), p.line(string(t.Branch)), p.verdict(board.SyncRemark(result.SyncReport)))
	}
	var lines []string
	for i, line := range p.table([]column{{right: p.piped()}, {dropOrder: 2}, {minWidth: 6, dropOrder: 1}, {minWidth: 12}, {minWidth: 30}}, rows) {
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
func (p Printer) Report(run query.RunView) string {
	return p.section(string(run.Name), p.runSummary(run, nil), p.runBody(run.Run))
}

func (p Printer) lastSync(report *task.SyncReport) (finding string, remarks []string) {
	if report == nil {
		return "", nil
	}
	return p.remark(board.SyncRemark(*report)), []string{p.ago(report.At), board.SyncReason(*report)}
}
