package cilog_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pablo/core/cilog"
)

func TestInAnyNoiseAndAnyPiecesTheFailedStepsErrorIsTheCause(t *testing.T) {
	t.Parallel()
	noise := rapid.Map(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		filler := rapid.SampledFrom([]string{"compiling unit %d", "ERROR retrying request %d", "--- PASS: TestFAILover%d", "warning: unused tap %d", "  ✓ reports error %d"})
		return numbered(filler.Draw(t, "filler"), rapid.IntRange(0, 60).Draw(t, "lines"))
	}), 0, 3), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		failure := rapid.SampledFrom([]string{
			"--- FAIL: TestBoil\n    kettle_test.go:9: lukewarm\n", "kettle.c:8:5: error: lukewarm\n", "panic: lukewarm\n", "AssertionError: lukewarm\n",
		}).Draw(t, "failure")
		// A step that passed may have printed anything.
		log := step("make deps", noise.Draw(t, "earlier")+"--- FAIL: TestOther\npanic: harmless\n", 0) +
			step("make test", noise.Draw(t, "before")+failure+noise.Draw(t, "after"), 1) + step("make clean", noise.Draw(t, "later"), 0)
		if rapid.Bool().Draw(t, "stamped") {
			log = stamped(log)
		}
		var reader cilog.Reader
		for piece := range slices.Chunk([]byte(log), rapid.IntRange(1, 5000).Draw(t, "piece")) {
			_, _ = reader.Write(piece)
		}
		digest := reader.Digest()
		if cause := digest.Cause(nil); !strings.Contains(cause, "lukewarm") || strings.Contains(cause, "harmless") {
			t.Fatalf("the cause is %q", cause)
		}
		if whole := cilog.Of(log).String(); digest.String() != whole {
			t.Fatalf("in pieces it is\n%s\nand whole\n%s", digest, whole)
		}
	})
}
