package keymap

import (
	"slices"
	"strings"
	"testing"
)

func built() Map {
	return New([]Binding{{Action: "close", Keys: "x", Scope: 1}, {Action: "stop", Keys: "x", Scope: 2}, {Action: "park", Keys: "p", Scope: 1}, {Action: "quit", Keys: "q"}})
}

func TestRebinding(t *testing.T) {
	t.Parallel()
	m, err := built().With(map[string][]string{"park": {"q", " ", "Ctrl+P", "alt+é"}, "quit": {"p"}, "close": {}})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := m.Keys("park"), []string{"q", "space", "ctrl+p", "alt+é"}; !slices.Equal(got, want) {
		t.Errorf("park has %q, want %q", got, want)
	}
	if got := m.Actions("x"); !slices.Equal(got, []string{"stop"}) || m.Label("close") != "" {
		t.Errorf("x is bound to %q, and close to %q", got, m.Label("close"))
	}
}

func TestTheUsersKeyWinsOverADefault(t *testing.T) {
	t.Parallel()
	m, err := built().With(map[string][]string{"park": {"x"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := m.Actions("x"); !slices.Equal(got, []string{"stop", "park"}) || m.Label("close") != "" {
		t.Errorf("x is bound to %q, and close to %q; want park in close's place, and stop left alone in its own", got, m.Label("close"))
	}
}

func TestMistakes(t *testing.T) {
	t.Parallel()
	for want, rebound := range map[string]map[string][]string{
		"keys.exit: there is no such action; the actions are close, park, quit, stop": {"exit": {"q"}},
		`keys.park: "gg" is not a key`:            {"park": {"gg"}},
		`keys.park: "alt+" is not a key`:          {"park": {"alt+"}},
		`keys.park: "\x1b" is not a key`:          {"park": {"\x1b"}},
		`keys.close: "w" is also the key of park`: {"park": {"w"}, "close": {"w"}},
		"keys.park: ctrl+c always quits":          {"park": {"ctrl+c"}},
	} {
		m, err := built().With(rebound)
		if err == nil || !strings.HasPrefix(err.Error(), want) || m.Label("park") != "p" {
			t.Errorf("got %v with park on %q, want %s", err, m.Label("park"), want)
		}
	}
}
