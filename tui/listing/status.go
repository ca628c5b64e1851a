package listing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/core/board"
	"pablo/core/engine"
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
func (p Printer) Status(s engine.Snapshot) string {
	p = New(p.theme, 0, p.now)
	cards := s.Board.Cards()
	parts := []string{"no tasks"}
	if len(cards) > 0 {
		parts = []string{p.whoNeedsYou(cards), count(len(cards), "task")}
	}
	running := slices.DeleteFunc(slices.Clone(s.Active), func(run task.Run) bool { return run.Status != task.RunRunning })
	if len(running) > 0 {
		parts = append(parts, fmt.Sprintf("%d running", len(running)))
	}
	if s.Pause != nil {
		parts = append(parts, p.verdict(board.Remark{Text: "agents paused", Tone: board.Warning}))
	}
	parts = append(parts, p.verdict(board.Remark{Text: p.staleness(s, cards), Tone: board.Warning}))
	return strings.ReplaceAll(cells.Line(p.dotted(parts...)), "#", "")
}

func (p Printer) whoNeedsYou(cards []board.Card) string {
	var names []string
	for _, card := range cards {
		if !card.YourTurn {
			continue
		}
		name := card.Label()
		if strings.Trim(name, harmless) != "" {
			name = strconv.Itoa(int(card.ID)) // "12" for "#12" would name another task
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

func (p Printer) staleness(s engine.Snapshot, cards []board.Card) string {
	limit := max(staleAfter, 3*s.PollInterval)
	switch {
	case len(s.Troubles) > 0:
		return "poll failing"
	case !slices.ContainsFunc(cards, func(card board.Card) bool { return p.now.Sub(card.Created) > limit }):
		return ""
	case s.Polled.IsZero():
		return "never polled"
	case p.now.Sub(s.Polled) > limit:
		return "stale, polled " + p.ago(s.Polled)
	default:
		return ""
	}
}
