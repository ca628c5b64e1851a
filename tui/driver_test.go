package tui

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"pablo/core/lookup"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/themes"
	"pablo/tui/keymap"
	"pablo/tui/sample"
)

// failer is what testing and rapid have in common.
type failer interface {
	Skip(args ...any)
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// cockpit plays Bubble Tea's part, inside a synctest bubble: commands run for real, and time passes only when asked.
type cockpit struct {
	*fake
	t        failer
	model    *model
	messages chan tea.Msg
	waits    chan storage.Holder
	updates  int
	quit     bool
}

var colourful = themes.Terminal{Profile: themes.TrueColor, Background: themes.Dark}

func launch(t failer, f *fake) *cockpit {
	waits := make(chan storage.Holder, 1)
	options := Options{Waits: waits, Engine: f, Desk: f, Preferences: f.Preferences, Where: lookup.Where{Dir: "/code/shop"}, Terminal: colourful, Output: f}
	c := &cockpit{fake: f, t: t, model: newModel(context.Background(), options), messages: make(chan tea.Msg, 1024), waits: waits}
	t.Cleanup(c.model.stopJobs)
	// Tests begin at the first row, whichever task is the most pressing.
	c.model.lists[boardTab].selectAt(0)
	c.model.readPane()
	c.run(c.model.Init())
	c.resize(100, 30)
	return c
}

// scene runs a test on the sample morning, once prepare has had its say.
func scene(t *testing.T, prepare func(*fake), play func(*cockpit)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := newFake(sample.Morning())
		if prepare != nil {
			prepare(f)
		}
		play(launch(t, f))
	})
}

func (c *cockpit) run(cmd tea.Cmd) {
	if cmd != nil {
		go func() { c.messages <- cmd() }()
	}
}

func (c *cockpit) deliver(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil:
	case tea.BatchMsg:
		for _, cmd := range msg {
			c.run(cmd)
		}
	case tea.QuitMsg:
		c.quit = true
	default:
		c.updates++
		_, cmd := c.model.Update(msg)
		c.run(cmd)
	}
}

// send returns once every command has ended, or waits for time or for a gate.
func (c *cockpit) send(msg tea.Msg) {
	c.deliver(msg)
	for synctest.Wait(); len(c.messages) > 0; synctest.Wait() {
		c.deliver(<-c.messages)
	}
}

func (c *cockpit) pass(d time.Duration) {
	if testing.Short() && d >= time.Hour {
		c.t.Skip("an hour of ticks is slow")
	}
	for over := time.After(d); ; {
		select {
		case msg := <-c.messages:
			c.deliver(msg)
		case <-over:
			c.send(nil)
			return
		}
	}
}

// elsewhere changes the store as another process would, and lets the cockpit notice.
func (c *cockpit) elsewhere(edit func()) {
	c.change(edit)
	c.pass(watchEvery)
}

func (c *cockpit) resize(width, height int) { c.send(tea.WindowSizeMsg{Width: width, Height: height}) }

// press takes keys' names, and any other word as keys that arrive together.
func (c *cockpit) press(keys string) {
	for name := range strings.FieldsSeq(keys) {
		key, known := keymap.Parse(name)
		if !known {
			key = tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
		}
		c.send(key)
	}
}

func (c *cockpit) paste(text string) {
	c.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
}

// point uses a mouse button on the first place where a text shows.
func (c *cockpit) point(button tea.MouseButton, text string) {
	c.t.Helper()
	for y, line := range strings.Split(c.screen(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			c.send(tea.MouseMsg{X: ansi.StringWidth(before), Y: y, Button: button, Action: tea.MouseActionPress})
			return
		}
	}
	c.t.Fatalf("nothing to point at: no %q in\n%s", text, c.screen())
}

func (c *cockpit) choose(id task.ID) {
	c.model.reveal(id)
	c.send(reply(func(*model) tea.Cmd { return nil }))
}

func (c *cockpit) screen() string { return ansi.Strip(c.model.View()) }

func (c *cockpit) sees(texts ...string) {
	c.t.Helper()
	for _, text := range texts {
		if !strings.Contains(c.screen(), text) {
			c.t.Fatalf("no %q in\n%s", text, c.screen())
		}
	}
}

func (c *cockpit) lacks(text string) {
	c.t.Helper()
	if strings.Contains(c.screen(), text) {
		c.t.Fatalf("%q is in\n%s", text, c.screen())
	}
}

func (c *cockpit) selects(label string) {
	c.t.Helper()
	if !slices.ContainsFunc(strings.Split(c.screen(), "\n"), func(line string) bool { return strings.HasPrefix(line, "▌") && strings.Contains(line, label) }) {
		c.t.Fatalf("%s is not selected in\n%s", label, c.screen())
	}
}

func (c *cockpit) same(got []string, want ...string) {
	c.t.Helper()
	if !slices.Equal(got, want) {
		c.t.Fatalf("calls are %q, want %q\n%s", got, want, c.screen())
	}
}

func (c *cockpit) did(want ...string) {
	c.t.Helper()
	c.same(c.acts(), want...)
}

func markClosed(t *task.Task) {
	t.State, t.Ending = task.Closed, &task.Ending{}
}
