package listing

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/tui/cells"
)

const (
	mostNamed = 3
	// staleAfter is three of the timer's polls.
	staleAfter = 15 * time.Minute
	// harmless are the characters that mean nothing to tmux or in a prompt.
	harmless = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
)

// Status is one short line for a status bar or a prompt. It has no escapes, and no # for tmux to act on.
func (p Printer) Status(s query.Snapshot) string {
	p = New(p.theme, 0, p.now)
	cards := s.Board.Cards()
	parts := []string{"no tasks"}
	if len(cards) > 0 {
		parts = []string{p.whoNeedsYou(cards), lifecycle.Count(len(cards), "task")}
	}
	if waiting := len(s.Board.Requests); waiting > 0 {
		parts = append(parts, fmt.Sprintf("%d to review", waiting))
	}
	running := slices.DeleteFunc(slices.Clone(s.Active), func(run task.Run) bool { return run.Status != task.RunRunning })
	if len(running) > 0 {
		parts = append(parts, fmt.Sprintf("%d running", len(running)))
	}
	if s.Pause != nil {
		parts = append(parts, p.verdict(board.Remark{Text: "agents paused", Tone: board.Warning}))
	}
	parts = append(parts, p.verdict(board.Remark{Text: p.staleness(s), Tone: board.Warning}))
	return strings.ReplaceAll(cells.Line(p.dotted(parts...)), "#", "")
}

func (p Printer) whoNeedsYou(cards []board.Card) string {
	var names []string
	for _, card := range cards {
		if !card.YourTurn {
			continue
		}
		name := card.Label()
		if card.Issue == nil || strings.Trim(name, harmless) != "" {
			name = fmt.Sprintf("task %d", card.ID) // "12" for "#12" would name another task, or read as a count
		}
		names = append(names, p.theme.Emoji(card.State, card.Emoji)+" "+name)
	}
	switch n := len(names); {
	case n == 0:
		return "nothing needs you"
	case n == 1:
		return "1 needs you: " + names[0]
	case n <= mostNamed:
		return fmt.Sprintf("%d need you: %s", n, strings.Join(names, ", "))
	default:
		return fmt.Sprintf("%d need you: %s +%d", n, strings.Join(names[:mostNamed], ", "), n-mostNamed)
	}
}

func (p Printer) staleness(s query.Snapshot) string {
	s.Now = p.now
	switch lastPoll, stale := Stale(s); {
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

// Stale reports whether polling seems to have stopped, and if so says since when.
func Stale(s query.Snapshot) (lastPoll string, stale bool) {
	limit := max(staleAfter, 3*s.PollInterval)
	switch {
	case !slices.ContainsFunc(s.Board.Cards(), func(card board.Card) bool { return s.Now.Sub(card.Created) > limit }):
		return "", false
	case s.Polled.IsZero():
		return "never polled", true
	case s.Now.Sub(s.Polled) > limit:
		return "polled " + board.Age(s.Now.Sub(s.Polled)) + " ago", true
	default:
		return "", false
	}
}
