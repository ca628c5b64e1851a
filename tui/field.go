package tui

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/text"
	"pablo/tui/view"
)

// field is text being typed. bubbles' textinput would join the lines of a paste, and it and textarea search the PATH
// for a clipboard at the start of every command.
type field struct {
	runes  []rune
	cursor int
	// suggested is set while the text is pablo's own, which typing replaces.
	suggested bool
}

func fieldOf(s string) field {
	var f field
	f.insert(s)
	return f
}

func suggestion(s string) field {
	f := fieldOf(s)
	f.suggested = true
	return f
}

func (f field) String() string { return string(f.runes) }

func (f field) view(placeholder string) *view.Field {
	return &view.Field{Before: string(f.runes[:f.cursor]), After: string(f.runes[f.cursor:]), Placeholder: placeholder, Selected: f.suggested}
}

func (f *field) insert(s string) {
	if f.suggested {
		*f = field{}
	}
	added := []rune(text.Clean(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s)))
	f.runes, f.cursor = slices.Insert(f.runes, f.cursor, added...), f.cursor+len(added)
}

func (f *field) erase(from, to int) {
	from, to = max(0, from), min(to, len(f.runes))
	f.runes, f.cursor = slices.Delete(f.runes, from, to), from
}

// word finds the edge of the word before the cursor, or after it.
func (f *field) word(direction int) int {
	at, inWord := f.cursor, false
	for {
		next := at + min(0, direction)
		if next < 0 || next >= len(f.runes) || inWord && unicode.IsSpace(f.runes[next]) {
			return at
		}
		at, inWord = at+direction, !unicode.IsSpace(f.runes[next])
	}
}

// edit is what some keys do to a field.
type edit struct {
	key.Binding
	apply func(*field)
}

// edits are readline's.
func edits() []edit {
	on := func(apply func(*field), keys ...string) edit {
		return edit{key.NewBinding(key.WithKeys(keys...)), apply}
	}
	return []edit{
		on(func(f *field) { f.insert(" ") }, " "),
		on(func(f *field) { f.suggested = false; f.insert("\n") }, "alt+enter"),
		on(func(f *field) { f.cursor = max(0, f.cursor-1) }, "left", "ctrl+b"),
		on(func(f *field) { f.cursor = min(len(f.runes), f.cursor+1) }, "right", "ctrl+f"),
		on(func(f *field) { f.cursor = f.word(-1) }, "alt+b", "alt+left", "ctrl+left"),
		on(func(f *field) { f.cursor = f.word(1) }, "alt+f", "alt+right", "ctrl+right"),
		on(func(f *field) { f.cursor = 0 }, "home", "ctrl+a"),
		on(func(f *field) { f.cursor = len(f.runes) }, "end", "ctrl+e"),
		on(func(f *field) { f.erase(f.cursor-1, f.cursor) }, "backspace", "ctrl+h"),
		on(func(f *field) { f.erase(f.cursor, f.cursor+1) }, "delete", "ctrl+d"),
		on(func(f *field) { f.erase(f.word(-1), f.cursor) }, "ctrl+w", "alt+backspace"),
		on(func(f *field) { f.erase(0, f.cursor) }, "ctrl+u"),
		on(func(f *field) { f.erase(f.cursor, len(f.runes)) }, "ctrl+k"),
	}
}

// editOf is nil for a key that means nothing in a field.
func editOf(pressed tea.KeyMsg) func(*field) {
	if !pressed.Alt && pressed.Type == tea.KeyRunes {
		return func(f *field) { f.insert(string(pressed.Runes)) }
	}
	for _, e := range edits() {
		if key.Matches(pressed, e.Binding) {
			return e.apply
		}
	}
	return nil
}

func (f *field) edit(pressed tea.KeyMsg) {
	if apply := editOf(pressed); apply != nil {
		apply(f)
		f.suggested = false
	}
}
