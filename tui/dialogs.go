package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/tui/keymap"
	"pablo/tui/view"
)

// dialog takes every key while it is open. It holds its own target, whatever the selection does meanwhile.
type dialog interface {
	press(m *model, key tea.KeyMsg) tea.Cmd
	view(m *model) view.Dialog
}

func (m *model) show(d dialog) tea.Cmd {
	m.dialog, m.dialogViewport, m.filtering, m.refusal = d, view.Viewport{}, false, ""
	return nil
}

// typedDialog has text that a refusal must not lose. It is kept in unsent until its job has ended well.
type typedDialog interface {
	dialog
	typed() (key view.Key, text string)
}

// pressTyped ties the job that a key begins to its dialog.
func (m *model) pressTyped(d typedDialog, key tea.KeyMsg) tea.Cmd {
	jobs := len(m.jobs)
	cmd := d.press(m, key)
	if m.dialog != nil {
		return cmd
	}
	kept, text := d.typed()
	m.unsent[kept] = text
	if len(m.jobs) > jobs {
		m.jobs[jobs].from = d
	} else if m.toast != nil { // another job is in the way
		m.bringBack(d, m.toast.Text)
	}
	return cmd
}

// settle forgets a dialog's text once it has been used. If it was refused, the dialog comes back, unless the user has moved on.
func (m *model) settle(d typedDialog, r result, undisturbed bool) (back bool) {
	if d == nil {
		return false
	}
	switch key, text := d.typed(); {
	case r.toast.Tone == board.Bad && !r.took && undisturbed && m.dialog == nil:
		m.remember(r.toast)
		m.bringBack(d, r.toast.Text)
		return true
	case (r.toast.Tone != board.Bad || r.took) && m.unsent[key] == text:
		delete(m.unsent, key)
	}
	return false
}

func (m *model) bringBack(d dialog, refusal string) {
	m.show(d)
	m.refusal, m.toast = refusal, nil
}

func (m *model) pressInDialog(key tea.KeyMsg) tea.Cmd {
	if d, listing := m.dialog.(blockDialog); listing && m.moveIn(d.blocks(), key) {
		return nil
	}
	_, picking := m.dialog.(*picker)
	typed, typing := m.dialog.(typedDialog)
	by, scrolls := map[tea.KeyType]int{tea.KeyUp: -1, tea.KeyDown: 1, tea.KeyPgUp: -m.frame.Dialog.Shown, tea.KeyPgDown: m.frame.Dialog.Shown}[key.Type]
	switch {
	case key.Type == tea.KeyEsc || key.Type == tea.KeyCtrlC:
		m.cancelDialog()
	case scrolls && !picking:
		m.dialogViewport.Scroll(by)
	case typing:
		return m.pressTyped(typed, key)
	default:
		return m.dialog.press(m, key)
	}
	return nil
}

// cancelDialog closes the dialog, unless that has a step of its own to go back.
func (m *model) cancelDialog() {
	if d, steps := m.dialog.(interface{ cancel(*model) }); steps {
		d.cancel(m)
		return
	}
	m.dialog = nil
}

func submits(key tea.KeyMsg) bool {
	return !key.Alt && (key.Type == tea.KeyEnter || key.Type == tea.KeyCtrlJ)
}

func cancelHint() view.Hint { return view.Hint{Key: "esc", Text: "cancel"} }

// confirmation asks before something that cannot be taken back.
type confirmation struct {
	title, text string
	// items are listed under the text.
	items []string
	verb  string
	// key replaces y and enter, for a question that must not be answered by habit.
	key string
	do  reply
}

func (c *confirmation) press(m *model, key tea.KeyMsg) tea.Cmd {
	switch name := keymap.Name(key); {
	case c.key == "" && (name == "y" || name == "Y" || submits(key)), c.key != "" && name == c.key:
		m.dialog = nil
		return c.do(m)
	case name == "n" || name == "N" || name == "q":
		m.dialog = nil
	}
	return nil
}

func (c *confirmation) view(m *model) view.Dialog {
	yes := view.Hint{Key: "y", Text: c.verb}
	if c.key != "" {
		yes.Key = c.key
	}
	return view.Dialog{Title: c.title, Body: view.Stack(m.painter.Prose(c.text), m.painter.Items(c.items)), Hints: []view.Hint{yes, cancelHint()}}
}

// prompt asks for some text.
type prompt struct {
	title, text, placeholder, verb string
	field                          field
	// optional takes an empty answer too.
	optional bool
	do       func(m *model, answer string) tea.Cmd
}

// ask shows a prompt, with the text that it last had if that was refused.
func (m *model) ask(p *prompt) tea.Cmd {
	p.field = fieldOf(m.unsent[view.Key(p.title)])
	return m.show(p)
}

func (p *prompt) typed() (view.Key, string) { return view.Key(p.title), p.field.String() }

func (p *prompt) press(m *model, key tea.KeyMsg) tea.Cmd {
	answer := strings.TrimSpace(p.field.String())
	if !submits(key) || answer == "" && !p.optional {
		p.field.edit(key)
		return nil
	}
	m.dialog = nil
	return p.do(m, answer)
}

func (p *prompt) view(m *model) view.Dialog {
	return view.Dialog{Title: p.title, Body: m.painter.Aside(p.text), Field: p.field.view(p.placeholder), Hints: []view.Hint{{Key: "enter", Text: p.verb}, cancelHint()}}
}

// textDialog is something to read.
type textDialog struct {
	title string
	body  func(*model) view.Body
}

func (s *textDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	steps, scroll := m.movement(key, m.frame.Dialog.Shown)
	m.dialogViewport.Scroll(steps + scroll)
	for _, name := range m.keys.Actions(keymap.Name(key)) {
		if slices.Contains([]string{"open", "back", "help", "messages", "quit"}, name) {
			m.dialog = nil
		}
	}
	return nil
}

func (s *textDialog) view(m *model) view.Dialog {
	return view.Dialog{Title: s.title, Body: s.body(m), Wide: true, Hints: []view.Hint{{Key: "esc", Text: "close"}}}
}
