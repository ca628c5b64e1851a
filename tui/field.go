package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/textarea"
	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/text"
	"pablo/tui/view"
)

// field is text being typed. bubbles' text area edits it, and view draws it like any other outside text.
type field struct {
	// area is nil until the first edit, since one takes 250 KiB.
	area *textarea.Model
	// suggested is set while the text is pablo's own, which typing replaces.
	suggested bool
}

// heldTab stands for a tab inside the text area, which would turn one into spaces. Unicode reserves it for such use.
const heldTab = "\ufdd0"

func fieldOf(s string) field {
	area := textarea.New()
	area.MaxHeight = 0
	area.Cursor.SetMode(cursor.CursorStatic)
	area.KeyMap.InsertNewline.SetKeys("alt+enter")
	area.KeyMap.WordBackward.SetKeys("alt+b", "alt+left", "ctrl+left")
	area.KeyMap.WordForward.SetKeys("alt+f", "alt+right", "ctrl+right")
	area.Focus()
	f := field{area: &area}
	f.insert(s)
	return f
}

// fieldFromTop has its cursor at the start, for a text that is to be read first.
func fieldFromTop(s string) field {
	f := fieldOf(s)
	f.send(tea.KeyMsg{Type: tea.KeyCtrlHome})
	return f
}

// stepLine moves the cursor to the end of the line above or below, and reports whether there was one.
func (f field) stepLine(by int) bool {
	if f.area == nil || f.area.Line()+by < 0 || f.area.Line()+by >= f.area.LineCount() {
		return false
	}
	if by < 0 {
		f.area.CursorStart()
		f.send(tea.KeyMsg{Type: tea.KeyLeft})
	} else {
		f.area.CursorEnd()
		f.send(tea.KeyMsg{Type: tea.KeyRight})
		f.area.CursorEnd()
	}
	return true
}

func suggestion(s string) field { return field{area: fieldOf(s).area, suggested: true} }

// editsText reports whether a key with alt means something in a field.
func editsText(pressed tea.KeyMsg) bool {
	return slices.Contains([]string{"alt+enter", "alt+backspace", "alt+delete", "alt+d", "alt+b", "alt+f", "alt+left", "alt+right"}, pressed.String())
}

func (f field) String() string {
	if f.area == nil {
		return ""
	}
	return strings.ReplaceAll(f.area.Value(), heldTab, "\t")
}

func (f field) view(placeholder string) *view.Field {
	v := &view.Field{Placeholder: placeholder, Selected: f.suggested}
	if f.area != nil {
		whole, row, at := f.String(), f.area.Line(), f.area.LineInfo()
		rest := []rune(strings.SplitN(whole, "\n", row+1)[row])
		v.After = string(rest[at.StartColumn+at.ColumnOffset:])
		v.Before = strings.TrimSuffix(whole, v.After)
	}
	return v
}

// insert joins the lines that are past the text area's limit, which would drop them.
func (f *field) insert(s string) {
	const mostLines = 10000
	s = text.Clean(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s))
	lines := strings.SplitN(s, "\n", max(1, mostLines-f.area.LineCount()+1))
	lines[len(lines)-1] = strings.ReplaceAll(lines[len(lines)-1], "\n", " ")
	f.area.InsertString(strings.ReplaceAll(strings.Join(lines, "\n"), "\t", heldTab))
}

func (f *field) edit(pressed tea.KeyMsg) {
	if pressed.Type == tea.KeySpace {
		pressed.Type, pressed.Runes = tea.KeyRunes, []rune{' '}
	}
	typed := !pressed.Alt && pressed.Type == tea.KeyRunes
	if f.area == nil || f.suggested && typed {
		*f = fieldOf("")
	}
	f.suggested = false
	switch keys := f.area.KeyMap; {
	case typed:
		f.insert(string(pressed.Runes))
	case key.Matches(pressed, keys.WordBackward) && strings.TrimSpace(f.view("").Before) == "":
		// The text area would search for a word for ever.
	case key.Matches(pressed, keys.DeleteCharacterForward) && f.view("").After != "":
		// The text area would delete a line's last character and its line break at once.
		f.send(tea.KeyMsg{Type: tea.KeyRight})
		f.send(tea.KeyMsg{Type: tea.KeyBackspace})
	default:
		f.send(pressed)
	}
}

// send drops the text area's command, which could only read the clipboard.
func (f *field) send(pressed tea.KeyMsg) { *f.area, _ = f.area.Update(pressed) }
