package poll_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"pablo/core/poll"
)

func TestWheneverChecksRunFullPollsAreNoMoreFrequentAndNeverStop(t *testing.T) {
	t.Parallel()
	const interval = 30 * time.Second
	rapid.Check(t, func(t *rapid.T) {
		var pace poll.Pace
		var last poll.Request
		var sinceFull time.Duration
		for _, running := range rapid.SliceOfN(rapid.SampledFrom([]bool{true, true, true, false}), 20, 60).Draw(t, "running") {
			wait, quick := pace.Next(last, poll.Report{ChecksRunning: running}, interval)
			sinceFull, last.Quick = sinceFull+wait, quick
			if running && wait > 10*time.Second || wait > interval || sinceFull > 2*interval || !quick && sinceFull < interval {
				t.Fatalf("it waits %s for a poll (quick: %t) that is %s after the last full one", wait, quick, sinceFull)
			}
			if !quick {
				sinceFull = 0
			}
		}
	})
}
