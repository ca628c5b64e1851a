package tui

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/tui/keymap"
	"pablo/tui/view"
)

// option is one of a picker's choices.
type option struct {
	view.Choice
	do reply
	// words find it besides its name.
	words []string
	// refusal is why it cannot be chosen.
	refusal string
}

// picker asks for one of several options. Typing narrows them.
type picker struct {
	title, verb string
	options     []option
	filter      field
	// chosen is a position among those shown.
	chosen int
	// placeholder and wide are as in a view.Dialog.
	placeholder string
	wide        bool
	// other, if set, makes an option of what is typed.
	other func(typed string) option
	// back is the dialog that esc returns to, if any.
	back dialog
}

func (p *picker) cancel(m *model) { m.show(p.back) }

func (p *picker) shown() []option {
	names := make([][]string, len(p.options))
	for i, o := range p.options {
		names[i] = append([]string{o.Name}, o.words...)
	}
	var shown []option
	for i, kept := range matching(p.filter.String(), names) {
		if kept {
			shown = append(shown, p.options[i])
		}
	}
	if typed := strings.TrimSpace(p.filter.String()); p.other != nil && typed != "" && !slices.ContainsFunc(shown, func(o option) bool { return o.Name == typed }) {
		shown = append(shown, p.other(typed))
	}
	return shown
}

func (p *picker) step(by int) { p.chosen = max(0, min(p.chosen+by, len(p.shown())-1)) }

func (p *picker) press(m *model, key tea.KeyMsg) tea.Cmd {
	name, untyped := keymap.Name(key), p.filter.String() == "" && p.other == nil
	m.refusal = ""
	switch shown := p.shown(); {
	case submits(key) && len(shown) > 0 && shown[p.chosen].refusal != "":
		m.refusal = shown[p.chosen].refusal
	case submits(key) && len(shown) > 0:
		m.dialog = nil
		return shown[p.chosen].do(m)
	case name == "down" || name == "ctrl+n" || name == "tab" || name == "j" && untyped:
		p.step(1)
	case name == "up" || name == "ctrl+p" || name == "shift+tab" || name == "k" && untyped:
		p.step(-1)
	case name == "pgdown":
		p.step(m.frame.Dialog.Shown)
	case name == "pgup":
		p.step(-m.frame.Dialog.Shown)
	default:
		p.filter.edit(key)
		p.chosen = max(0, slices.IndexFunc(p.shown(), func(o option) bool {
			return o.Name == p.filter.String() || slices.Contains(o.words, p.filter.String())
		}))
	}
	return nil
}

func (p *picker) view(m *model) view.Dialog {
	d := view.Dialog{Title: p.title, Chosen: p.chosen, Wide: p.wide, Field: p.filter.view(cmp.Or(p.placeholder, "type to narrow")), Hints: []view.Hint{{Key: "enter", Text: p.verb}, cancelHint()}}
	for _, o := range p.shown() {
		d.Choices = append(d.Choices, o.Choice)
	}
	if len(d.Choices) == 0 {
		d.Body = m.painter.Aside("Nothing matches.")
	}
	return d
}
