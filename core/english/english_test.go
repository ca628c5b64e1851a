package english_test

import (
	"strings"
	"testing"
	"time"

	"pablo/core/english"
)

func TestSomeNeverSaysOneMore(t *testing.T) {
	for names, want := range map[string]string{
		"": "", "a": "a", "a b": "a and b", "a b c d": "a, b, c and d", "a b c d e": "a, b, c and 2 more",
	} {
		if got := english.Some(strings.Fields(names)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestADurationIsSpelledAsInTheConfiguration(t *testing.T) {
	for _, want := range []string{"0s", "20ms", "30s", "10m", "1m30s", "2h", "1h30m", "1h0m5s"} {
		if d, _ := time.ParseDuration(want); english.Duration(d) != want {
			t.Errorf("got %s, want %s", english.Duration(d), want)
		}
	}
}
