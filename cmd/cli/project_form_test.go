package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pablo/core/fault"
)

func TestAFormIsAskedAgainUntilItIsAcceptedOrLeftAsItIs(t *testing.T) {
	for name, c := range map[string]struct {
		typed, submitted []string
		refused          bool
	}{
		"corrected": {typed: []string{"jirra", "jira"}, submitted: []string{"jirra", "jira"}},
		"given up":  {typed: []string{"jirra", ""}, submitted: []string{"jirra", "jirra"}, refused: true},
	} {
		in, keyboard, err := os.Pipe()
		screen, screenErr := os.Create(filepath.Join(t.TempDir(), "screen"))
		if err != nil || screenErr != nil {
			t.Fatal(err, screenErr)
		}
		t.Cleanup(func() { in.Close(); keyboard.Close(); screen.Close() })
		a := newApp(streams{in, screen, screen}, func(string) string { return "" })
		var tracker string
		var submitted []string
		fmt.Fprintln(keyboard, c.typed[0])
		err = a.fillUntil(t.Context(), []formField{{question: "Tracker", value: &tracker}}, func() error {
			submitted = append(submitted, tracker)
			if tracker == "jira" {
				return nil
			}
			fmt.Fprintln(keyboard, c.typed[1])
			return fault.Usagef("no such tracker")
		})
		if (err != nil) != c.refused || !slices.Equal(submitted, c.submitted) {
			t.Errorf("%s: submitted %q, and ended with %v", name, submitted, err)
		}
	}
}
