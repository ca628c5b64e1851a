package recap_test

import (
	"testing"
	"time"

	"pablo/core/recap"
)

func FuzzSince(f *testing.F) {
	for _, words := range []string{"90m", "2w1d12h", "2026-03-02", "0d"} {
		f.Add(words)
	}
	f.Fuzz(func(t *testing.T, words string) {
		end := time.Date(10000, time.January, 1, 0, 0, 0, 0, time.UTC)
		if since, err := recap.ParseSince(words); err == nil && !since(end).Before(end) {
			t.Errorf("it begins at %s", since(end))
		}
	})
}
