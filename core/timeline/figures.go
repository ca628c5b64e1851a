package timeline

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"pablo/core/board"
	"pablo/core/task"
)

// Status is a run's status with its tone.
func Status(status task.RunStatus) board.Remark {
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
	case task.RunHeld, task.RunStopped, task.RunInterrupted:
	}
	return board.Remark{Text: string(status), Tone: tone}
}

// Gist is a reason without the output that it quotes, for where that has a place of its own.
func Gist(reason string) string {
	gist, _, _ := strings.Cut(reason, "```")
	return cmp.Or(strings.TrimSpace(gist), reason)
}

// Took is "8s", "2m05s" or "1h12m", and empty for no time at all.
func Took(d time.Duration) string {
	switch {
	case d <= 0:
		return ""
	case d < time.Second:
		return "<1s"
	case d < time.Minute:
		return board.Age(d)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
}

// Tokens is "950", "18.2k" or "1.3M", and empty for none.
func Tokens(n int) string {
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

// Cost is "$0.012" or "$1.40", and empty for nothing.
func Cost(usd task.USD) string {
	switch {
	case usd <= 0:
		return ""
	case usd < 0.1:
		return fmt.Sprintf("$%.3f", usd)
	default:
		return fmt.Sprintf("$%.2f", usd)
	}
}

// Outdated reports whether a run is a diagnosis of CI on an earlier commit than the pull request's head.
func Outdated(run task.Run, pr *task.PullRequest) bool {
	return run.Name == task.CIAnalyst && pr != nil && run.Head != "" && run.Head != pr.Head
}
