// Package streamtest fuzzes a harness's reading of its program's output. Unlike harnesstest, it can be
// used from inside the harness's package.
package streamtest

import (
	"context"
	"strings"
	"testing"

	"pablo/adapters/harness"
	"pablo/core/agent"
)

// Fuzz starts from the lines of a run that ends in an answer. Whatever is printed, a run that is
// taken for a success must have a report.
func Fuzz[Line any](f *testing.F, begin func() (*harness.Turn, func(Line)), answered ...string) {
	play := func(output string) (report string, _ error) {
		turn, read := begin()
		watch := agent.NewWatch(agent.Profile{})
		stdout := harness.Reading(turn, read)(func(event agent.Event) {
			_, _ = watch.Observe(event), agent.LogLine(event) // a tripped rail changes nothing here
		})
		_, _ = stdout.Write([]byte(output))
		_ = stdout.Close()
		return watch.Report(), turn.Outcome(context.Background(), nil)
	}
	seed := strings.Join(answered, "\n")
	if _, err := play(seed); err != nil {
		f.Fatalf("the seed is no longer an answer: %v", err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, output string) {
		if report, err := play(output); err == nil && report == "" {
			t.Error("a success with no report")
		}
	})
}
