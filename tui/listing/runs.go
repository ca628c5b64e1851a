package listing

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"pablo/core/board"
	"pablo/core/engine"
	"pablo/core/task"
)

// Runs is a table of runs, with the reason beneath each that did not end well.
func (p Printer) Runs(runs []engine.RunView) string {
	if len(runs) == 0 {
		return "no runs; `pablo agent NAME` launches one"
	}
	t := p.theme
	projects := several(runs, func(run engine.RunView) task.Project { return run.Project })
	rows := make([][]string, len(runs))
	for i, run := range runs {
		if !projects {
			run.Project = ""
		}
		rows[i] = []string{
			strconv.Itoa(int(run.ID)), p.in(t.Text, string(run.Name)), p.runStatus(run.Status), p.in(t.Accent, run.Label),
			p.in(t.Muted, string(run.Project)), p.in(t.Text, run.Title), p.in(t.Muted, p.ago(run.Started)),
			took(run.Duration(p.now)), tokens(run.Usage.Tokens), cost(run.Usage.Cost),
		}
	}
	table := p.table([]column{
		{heading: "RUN", right: true}, {heading: "NAME", least: 13}, {heading: "STATUS"}, {heading: "TASK"},
		{heading: "PROJECT", least: 7, spare: 2}, {heading: "TITLE", least: 16, spare: 1}, {heading: "STARTED", right: true, spare: 4},
		{heading: "TOOK", right: true, spare: 5}, {heading: "TOKENS", right: true, spare: 3}, {heading: "COST", right: true, spare: 6},
	}, rows)
	lines := []string{table[0]}
	for i, run := range runs {
		if lines = append(lines, table[i+1]); run.Error != "" {
			lines = append(lines, p.hanging("     ", p.in(t.Muted, run.Error))...)
		}
	}
	return strings.Join(lines, "\n")
}

func (p Printer) runStatus(status task.RunStatus) string {
	tone := board.Warning
	switch status {
	case task.RunQueued:
		tone = board.Quiet
	case task.RunRunning:
		tone = board.Busy
	case task.RunDone:
		tone = board.Good
	case task.RunFailed:
		tone = board.Bad
	case task.RunStopped, task.RunInterrupted:
	}
	return p.verdict(board.Remark{Text: string(status), Tone: tone})
}

func took(d time.Duration) string {
	switch {
	case d <= 0:
		return ""
	case d < time.Minute:
		return board.Age(d)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
}

func tokens(n int) string {
	switch {
	case n <= 0:
		return ""
	case n < 1000:
		return strconv.Itoa(n)
	case n < 999_950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	default:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	}
}

func cost(usd task.USD) string {
	switch {
	case usd <= 0:
		return ""
	case usd < 0.1:
		return fmt.Sprintf("$%.3f", usd)
	default:
		return fmt.Sprintf("$%.2f", usd)
	}
}
