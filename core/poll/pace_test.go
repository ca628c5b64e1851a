package poll_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pablo/core/poll"
)

func TestPaceFollowsRunningChecks(t *testing.T) {
	t.Parallel()
	// Each letter is a poll's report: r if checks are running.
	for reports, want := range map[string]string{
		"..":      "30s full, 30s full",
		"rrrrrrr": "9s quick, 9s quick, 9s quick, 9s quick, 9s quick, 9s full, 9s quick",
		"r..":     "9s quick, 21s full, 30s full",
		"rrrr..r": "9s quick, 9s quick, 9s quick, 9s quick, 9s full, 30s full, 9s quick",
	} {
		var pace poll.Pace
		var last poll.Request
		var got []string
		for _, report := range reports {
			wait, quick := pace.Next(last, poll.Report{ChecksRunning: report == 'r'}, 30*time.Second)
			last.Quick, got = quick, append(got, fmt.Sprint(wait, map[bool]string{true: " quick", false: " full"}[quick]))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %s", reports, got, want)
		}
	}
}
