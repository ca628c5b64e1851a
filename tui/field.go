package tui

import (
	"slices"
	"strings"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/text"
	"pablo/tui/view"
)

// field is text being typed. Unlike bubbles' textinput it keeps the lines of a paste, and costs other commands nothing at start.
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

func editsWords(key tea.KeyMsg) bool {
	return slices.Contains([]string{"alt+b", "alt+f", "alt+left", "alt+right", "alt+backspace", "alt+enter"}, key.String())
}

func (f *field) edit(key tea.KeyMsg) {
	if !key.Alt && key.Type == tea.KeyRunes {
		f.insert(string(key.Runes))
		return
	}
	switch key.String() {
	case " ":
		f.insert(" ")
	case "alt+enter":
		f.suggested = false
		f.insert("\n")
	case "left", "ctrl+b":
		f.cursor = max(0, f.cursor-1)
	case "right", "ctrl+f":
		f.cursor = min(len(f.runes), f.cursor+1)
	case "alt+b", "alt+left", "ctrl+left":
		f.cursor = f.word(-1)
	case "alt+f", "alt+right", "ctrl+right":
		f.cursor = f.word(1)
	case "home", "ctrl+a":
		f.cursor = 0
	case "end", "ctrl+e":
		f.cursor = len(f.runes)
	case "backspace", "ctrl+h":
		f.erase(f.cursor-1, f.cursor)
	case "delete", "ctrl+d":
		f.erase(f.cursor, f.cursor+1)
	case "ctrl+w", "alt+backspace":
		f.erase(f.word(-1), f.cursor)
	case "ctrl+u":
		f.erase(0, f.cursor)
	case "ctrl+k":
		f.erase(f.cursor, len(f.runes))
	default:
		return
	}
	f.suggested = false
}
