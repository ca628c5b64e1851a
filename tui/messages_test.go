package tui

import "testing"

func TestANameGetsNoCapital(t *testing.T) {
	t.Parallel()
	for s, want := range map[string]string{"no check": "No check", "app#11 is closed": "app#11 is closed", "pablo cannot": "pablo cannot"} {
		if got := capital(s); got != want {
			t.Errorf("%q begins a sentence as %q", s, got)
		}
	}
}
