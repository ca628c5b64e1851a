// Package keymap says which key does what, and checks the user's own bindings.
package keymap

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// Scope is a set of places, one bit each. Zero is all of them.
type Scope uint

// Overlaps reports whether the two share a place.
func (s Scope) Overlaps(other Scope) bool { return s == 0 || other == 0 || s&other != 0 }

// Binding is an action with its built-in keys, which are separated by spaces.
type Binding struct {
	Action, Keys string
	Scope        Scope
	// Over lets it share a key with an action that it goes before, unless only that one has it from the user.
	Over bool
}

// Map is every action's keys. It never changes.
type Map struct {
	bindings []Binding
	keys     map[string]key.Binding
}

// New gives each action its built-in keys.
func New(bindings []Binding) Map {
	m := Map{bindings: bindings, keys: map[string]key.Binding{}}
	for _, b := range bindings {
		m.keys[b.Action] = key.NewBinding(key.WithKeys(strings.Fields(b.Keys)...))
	}
	return m
}

// Error is a binding that cannot be used.
type Error struct{ Action, Problem string }

func (e *Error) Error() string { return "keys." + e.Action + ": " + e.Problem }

// With replaces the keys of the actions named. An action that keeps its built-in keys loses those that
// the user has taken, so that a new default never breaks a binding. Its error is an *Error.
func (m Map) With(rebound map[string][]string) (Map, error) {
	changed := Map{bindings: m.bindings, keys: maps.Clone(m.keys)}
	actions := slices.Sorted(maps.Keys(rebound))
	for _, action := range actions {
		if _, known := m.keys[action]; !known {
			return m, &Error{action, "there is no such action; the actions are " + strings.Join(slices.Sorted(maps.Keys(m.keys)), ", ")}
		}
		var names []string
		for _, written := range rebound[action] {
			pressed, known := Parse(written)
			if !known {
				return m, &Error{action, fmt.Sprintf(`%q is not a key; write one character, or a name such as "enter", "space", "f2", "ctrl+n" or "alt+x"`, written)}
			}
			if pressed.Type == tea.KeyCtrlC && action != "quit" {
				return m, &Error{action, "ctrl+c always quits; choose another key"}
			}
			names = append(names, Name(pressed))
		}
		changed.keys[action] = key.NewBinding(key.WithKeys(names...))
	}
	for _, b := range m.bindings {
		_, usersOwn := rebound[b.Action]
		var kept []string
		for _, name := range changed.Keys(b.Action) {
			taker := changed.taker(name, b, actions)
			switch {
			case taker == "":
				kept = append(kept, name)
			case usersOwn:
				return m, &Error{b.Action, fmt.Sprintf("%q is also the key of %s; give one of them another key", name, taker)}
			}
		}
		changed.keys[b.Action] = key.NewBinding(key.WithKeys(kept...))
	}
	return changed, nil
}

// taker is the other action, among those given, that has a key where a binding applies.
func (m Map) taker(name string, from Binding, among []string) string {
	for _, other := range m.bindings {
		shares := other.Over != from.Over && (other.Over || slices.Contains(among, from.Action))
		if other.Action != from.Action && !shares && slices.Contains(among, other.Action) && other.Scope.Overlaps(from.Scope) && key.Matches(spelling(name), m.keys[other.Action]) {
			return other.Action
		}
	}
	return ""
}

// Keys lists an action's keys.
func (m Map) Keys(action string) []string { return m.keys[action].Keys() }

// Label is an action's first key, or empty if it has none.
func (m Map) Label(action string) string {
	if keys := m.Keys(action); len(keys) > 0 {
		return keys[0]
	}
	return ""
}

// Actions lists those that a key is bound to. No two of them share a place, unless one is Over the other.
func (m Map) Actions(name string) []string {
	var actions []string
	for _, b := range m.bindings {
		if key.Matches(spelling(name), m.keys[b.Action]) {
			actions = append(actions, b.Action)
		}
	}
	return actions
}

// spelling is a key by its Name.
type spelling string

func (s spelling) String() string { return string(s) }

// Name is a key as bindings spell it. A paste has no name.
func Name(k tea.KeyMsg) string {
	if k.Paste {
		return ""
	}
	return strings.Replace(k.String(), " ", "space", 1)
}

// Parse is the reverse of Name. Names may be in any letter case.
func Parse(name string) (k tea.KeyMsg, known bool) {
	const alt = "alt+"
	if len(name) > len(alt) && strings.EqualFold(name[:len(alt)], alt) {
		k.Alt, name = true, name[len(alt):]
	}
	k.Type, known = namedKeys()[strings.ToLower(name)]
	if known {
		return k, true
	}
	r, size := utf8.DecodeRuneInString(name)
	k.Type, k.Runes = tea.KeyRunes, []rune{r}
	return k, size == len(name) && r != utf8.RuneError && unicode.IsPrint(r)
}

var namedKeys = sync.OnceValue(func() map[string]tea.KeyType {
	named := map[string]tea.KeyType{"space": tea.KeySpace, "escape": tea.KeyEsc, "return": tea.KeyEnter}
	for k := tea.KeyF20; k <= tea.KeyBackspace; k++ {
		if name := k.String(); name != "" && k != tea.KeyRunes {
			named[name] = k
		}
	}
	return named
})
