package lifecycle

import "time"

const maxBackoff = 30 * time.Minute

// Backoff is the wait after a number of failures in a row: none after the first, then doubling.
func Backoff(failures int) time.Duration {
	if failures <= 1 {
		return 0
	}
	return min(time.Minute<<min(failures-2, 10), maxBackoff)
}

// Due reports whether a wait is over. One that is longer than any back-off means that the clock was set back.
func Due(retryAt, now time.Time) bool {
	return !now.Before(retryAt) || retryAt.Sub(now) > 2*time.Hour
}

// DueAfter is Due for a wait whose beginning is known, so that no setting back of the clock prolongs it.
func DueAfter(failedAt, retryAt, now time.Time) bool {
	return now.Before(failedAt) || Due(retryAt, now)
}

// BackedOff is DueAfter for a wait that was the Backoff of so many failures.
func BackedOff(failures int, retryAt, now time.Time) bool {
	return DueAfter(retryAt.Add(-Backoff(failures)), retryAt, now)
}
