package lifecycle_test

import (
	"testing"
	"time"

	"pablo/core/lifecycle"
)

func TestABackoffEndsInItsTimeOrWhenTheClockIsSetBack(t *testing.T) {
	t.Parallel()
	const failures = 4
	failed := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	for since, want := range map[time.Duration]bool{-time.Hour: true, 0: false, 3 * time.Minute: false, 4 * time.Minute: true} {
		if got := lifecycle.BackedOff(failures, failed.Add(lifecycle.Backoff(failures)), failed.Add(since)); got != want {
			t.Errorf("%s after the failure it is %t", since, got)
		}
	}
}
