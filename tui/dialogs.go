package tui

import (
	"cmp"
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

// textDialog is something to read.
type textDialog struct {
	title string
	body  func(*model) view.Body
}

func (s *textDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	page := max(1, m.frame.Dialog.Shown/2)
	moves := map[string]int{"down": 1, "up": -1, "scroll-down": page, "next-turn": page, "scroll-up": -page, "top": -farthest, "bottom": farthest}
	for _, name := range m.keys.Actions(keymap.Name(key)) {
		m.dialogViewport.Scroll(moves[name])
		if slices.Contains([]string{"open", "back", "help", "messages", "quit"}, name) {
			m.dialog = nil
		}
	}
	return nil
}

func (s *textDialog) view(m *model) view.Dialog {
	return view.Dialog{Title: s.title, Body: s.body(m), Wide: true, Hints: []view.Hint{{Key: "esc", Text: "close"}}}
}

func (m *model) showHelp(t target) tea.Cmd {
	return m.show(&textDialog{title: "Keys", body: func(m *model) view.Body {
		var topics []view.Topic
		for i, a := range m.actions {
			if i == 0 || m.actions[i-1].topic != a.topic {
				topics = append(topics, view.Topic{Name: string(a.topic)})
			}
			if keys := m.keys.Keys(a.name); len(keys) > 0 {
				last := &topics[len(topics)-1]
				last.Hints = append(last.Hints, view.Hint{Key: strings.Join(keys[:min(2, len(keys))], " "), Text: a.helpFor(t)})
			}
		}
		return m.painter.Help(topics)
	}})
}

func (m *model) showMessages(target) tea.Cmd {
	m.toast = nil
	return m.show(&textDialog{title: "Messages", body: func(m *model) view.Body { return m.painter.Messages(m.banners(true), m.messages) }})
}

// quitDialog holds a quit back until the user's actions have ended.
type quitDialog struct{}

func (m *model) quit(target) tea.Cmd {
	_, m.forcedQuit = m.dialog.(*quitDialog)
	if m.forcedQuit || len(m.unfinished()) == 0 {
		return tea.Quit
	}
	return m.show(&quitDialog{})
}

func (*quitDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	if keymap.Name(key) == "q" {
		return m.quit(target{})
	}
	return nil
}

func (*quitDialog) view(m *model) view.Dialog {
	still := view.Toast{Tone: board.Warning, Text: "Still " + strings.Join(m.unfinished(), ", ") + "."}
	return view.Dialog{
		Title: "Quitting",
		Body:  view.Stack(m.painter.Message(still), m.painter.Prose("pablo quits as soon as that is done.")),
		Hints: []view.Hint{{Key: "q", Text: "cut it off now"}, {Key: "esc", Text: "stay"}},
	}
}
