package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"pablo/tui/keymap"
)

func pasted(s string) tea.KeyMsg {
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(s), Paste: true}
}

func keyNamed(name string) tea.KeyMsg {
	pressed, _ := keymap.Parse(name)
	return pressed
}

func TestKeysEditAField(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ text, keys, want string }{
		{"", "alt+b ctrl+left", "|"},
		{" \n one", "alt+b alt+b", " \n |one"},
		{"one two", "ctrl+left ctrl+k", "one |"},
		{"one\ntwo", "ctrl+a left left delete", "on|\ntwo"},
		{"one\ntwo", "ctrl+a left delete", "one|two"},
		{"one\ntwo", "delete ctrl+u", "one\n|"},
		{"日本\n語です", "left space alt+enter", "日本\n語で \n|す"},
		{"all:\n\techo\ta", "left left", "all:\n\techo|\ta"},
		{"one", "enter ctrl+v", "one|"},
		{"a\r\nb\x1b[31mc\x1b]0;title\a", "", "a\nbc|"},
	} {
		var f field
		f.edit(pasted(c.text))
		for name := range strings.FieldsSeq(c.keys) {
			f.edit(keyNamed(name))
		}
		if v := f.view(""); v.Before+"|"+v.After != c.want {
			t.Errorf("%q after %s is %q, want %q", c.text, c.keys, v.Before+"|"+v.After, c.want)
		}
	}
}

func TestAVeryLongPasteKeepsEveryWord(t *testing.T) {
	t.Parallel()
	f := fieldOf("first\n")
	f.edit(pasted(strings.Repeat("word\n", 12000)))
	if got := len(strings.Fields(f.String())); got != 12001 {
		t.Errorf("%d words are left", got)
	}
}

func TestWhatIsTypedLandsAtTheCursorThatIsDrawn(t *testing.T) {
	t.Parallel()
	keys := strings.Fields("left right alt+b alt+f alt+d home end backspace delete ctrl+w ctrl+u ctrl+k ctrl+t ctrl+n ctrl+p ctrl+home ctrl+end alt+enter space")
	texts := []string{"", "a", "日本語 ", "\n \n", "\t", strings.Repeat("long", 20), strings.Repeat("some words ", 8)}
	rapid.Check(t, func(t *rapid.T) {
		var f field
		for range 30 {
			if rapid.IntRange(0, 3).Draw(t, "kind") > 0 {
				f.edit(keyNamed(rapid.SampledFrom(keys).Draw(t, "key")))
				continue
			}
			was, text := f.view(""), rapid.SampledFrom(texts).Draw(t, "text")
			f.edit(pasted(text))
			if is := f.view(""); is.Before != was.Before+text || is.After != was.After {
				t.Fatalf("%q into %+v gave %+v", text, was, is)
			}
		}
	})
}

func TestAShellsKeyToDeleteAWordStaysInTheField(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("n one space two space three ctrl+a alt+d alt+delete")
		c.sees("New task", "three")
		c.lacks("two three")
	})
}
