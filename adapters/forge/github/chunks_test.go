package github

import (
	"slices"
	"testing"
	"time"
)

func TestChunksGrowWhileAnswersComeQuickly(t *testing.T) {
	t.Parallel()
	const quick, slow, timeout = time.Second, 3 * time.Second, 0
	for name, test := range map[string]struct {
		took []time.Duration
		want []int
	}{
		"quick":           {[]time.Duration{quick, quick, quick, quick}, []int{34, 68, 100, 100}},
		"slow":            {[]time.Duration{slow, quick, slow}, []int{17, 34, 34}},
		"after a timeout": {[]time.Duration{quick, timeout, quick}, []int{34, 17, 17}},
	} {
		sizer := chunkSizer{first: pullChunk, size: pullChunk}
		var got []int
		for _, took := range test.took {
			if took == timeout {
				sizer.timedOut(sizer.next(), tooHeavy)
			} else {
				sizer.answered(sizer.next(), took)
			}
			got = append(got, sizer.next())
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
