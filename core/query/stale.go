package query

import (
	"time"

	"pablo/core/board"
)

// Stale reports whether polling seems to have stopped, and if so says since when. oldest is when the oldest task was made.
func (c Conditions) Stale(oldest time.Time) (lastPoll string, stale bool) {
	const threeTimerPolls = 15 * time.Minute
	limit := max(threeTimerPolls, 3*c.PollInterval)
	switch {
	case oldest.IsZero() || c.Now.Sub(oldest) <= limit:
		return "", false
	case c.Polled.IsZero():
		return "never polled", true
	case c.Now.Sub(c.Polled) > limit:
		return "polled " + board.Age(c.Now.Sub(c.Polled)) + " ago", true
	default:
		return "", false
	}
}
