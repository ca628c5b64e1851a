package intake

import (
	"testing"
)

func TestWhatLooksLikeAnIssuesKey(t *testing.T) {
	t.Parallel()
	for words, want := range map[string]bool{
		"12": true, "#12": true, "shop#12": true, "SHOP-12": true, "node-22": false, "Fix #12": false, "tidy": false, "C#": false,
	} {
		if got := looksLikeKey(words); got != want {
			t.Errorf("%s: got %v", words, got)
		}
	}
}
