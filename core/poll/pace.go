package poll

import "time"

const (
	// quickInterval brings the end of a check to the screen in five seconds, on average.
	quickInterval = 9 * time.Second
	// quickInARow makes the full polls rarer meanwhile, which pays for the quick ones.
	quickInARow = 5
)

// Pace times the polls of one who keeps polling: sooner for running checks, and then later for all else.
type Pace struct{ quick int }

// Next says how long to wait after a poll, and whether the next is a quick one.
func (p *Pace) Next(last Request, report Report, interval time.Duration) (wait time.Duration, quick bool) {
	p.quick++
	if !last.Quick {
		p.quick = 0
	}
	switch {
	case report.ChecksRunning:
		return quickInterval, p.quick < quickInARow
	case last.Quick:
		return max(quickInterval, interval-time.Duration(p.quick)*quickInterval), false
	default:
		return interval, false
	}
}
