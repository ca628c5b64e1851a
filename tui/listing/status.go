package listing

import (
	"fmt"
	"strings"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/tui/cells"
)

const (
	mostNamed = 3
	// harmless are the characters that mean nothing to tmux or in a prompt. In a name, a # is before a digit.
	harmless = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_:.#!"
)

// Status is one short line for a status bar or a prompt. It has no escapes, and no # for tmux to act on.
func (p Printer) Status(s query.Status) string {
	p = New(p.theme, 0, p.now)
	tally, ranked := s.Tally, s.Ranked
	needed := tally.NeedsYouWords() + p.named(ranked[:tally.NeedYou], mostNamed)
	parts := []string{needed}
	if tally.Tasks == 0 {
		parts = []string{"no tasks"}
	}
	if tally.Requests > 0 {
		parts = append(parts, fmt.Sprintf("%d to review", tally.Requests))
	}
	if tally.InProgress > 0 {
		parts = append(parts, tally.InProgressWords()+p.named(ranked[tally.NeedYou:], mostNamed-tally.NeedYou))
	}
	if tally.Tasks > 0 {
		parts = append(parts, english.Count(tally.Tasks, "task"))
	}
	running := lists.Filter(s.Active, func(run task.Run) bool { return run.Status == task.RunRunning })
	if len(running) > 0 {
		parts = append(parts, fmt.Sprintf("%d running", len(running)))
	}
	if s.Pause != nil {
		parts = append(parts, p.verdict(board.Remark{Text: "agents paused", Tone: board.Warning}))
	}
	parts = append(parts, p.verdict(board.Remark{Text: p.staleness(s), Tone: board.Warning}))
	return withoutFormats(cells.Line(p.dotted(parts...)))
}

// withoutFormats keeps only a # that is before a digit, which tmux leaves as it is.
func withoutFormats(line string) string {
	parts := strings.Split(line, "#")
	for i, part := range parts[1:] {
		if strings.IndexAny(part, "0123456789") == 0 {
			parts[i+1] = "#" + part
		}
	}
	return strings.Join(parts, "")
}

// named lists the first few cards after their count.
func (p Printer) named(cards []board.Brief, most int) string {
	var names []string
	for _, card := range cards[:max(0, min(most, len(cards)))] {
		name := card.Name
		if strings.Trim(name, harmless) != "" {
			name = fmt.Sprint(card.ID)
		}
		names = append(names, p.theme.Emoji(task.State(card.StateName), card.Emoji)+" "+task.Spoken(name))
	}
	switch more := len(cards) - len(names); {
	case len(names) == 0:
		return ""
	case more > 0:
		return fmt.Sprintf(": %s +%d", strings.Join(names, ", "), more)
	}
	return ": " + strings.Join(names, ", ")
}

func (p Printer) staleness(s query.Status) string {
	s.Now = p.now
	switch lastPoll, stale := s.Stale(s.Oldest); {
	case s.SuspendedPoller != 0:
		return p.dotted(fmt.Sprintf("poll suspended in process %d", s.SuspendedPoller), lastPoll)
	case len(s.Troubles) > 0:
		return p.dotted("poll failing", lastPoll)
	case stale && !s.Polled.IsZero():
		return "stale, " + lastPoll
	default:
		return lastPoll
	}
}
