package tui

import (
	"context"
	"errors"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/git"
	"pablo/core/handover"
	"pablo/tui/view"
)

// draftDialog shows what a draft would commit before it does.
type draftDialog struct {
	of      target
	listed  bool
	changes []git.Change
	// unfit is set if there are files that stop the draft.
	unfit   *handover.UnfitFilesError
	message field
	hold    bool
	// asking is set while an agent writes the message.
	asking bool
}

func (m *model) draft(t target) tea.Cmd {
	d, w := &draftDialog{of: t, message: suggestion(t.card.Title)}, m.world
	if unsent, kept := m.unsent[t.key]; kept {
		d.message = fieldOf(unsent)
	}
	m.show(d)
	return w.background(func(ctx context.Context) reply {
		changes, err := w.Engine.Changes(ctx, t.card.ID)
		return func(m *model) tea.Cmd {
			d.unfit, _ = errors.AsType[*handover.UnfitFilesError](err)
			d.listed, d.changes = true, changes
			if err == nil || d.unfit != nil || m.dialog != d {
				return nil
			}
			m.dialog = nil
			return m.say(failed(err).toast)
		}
	})
}

func (d *draftDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	message := strings.TrimSpace(d.message.String())
	switch {
	case d.unfit != nil:
	case key.Type == tea.KeyTab:
		d.hold = !d.hold
	case key.Type == tea.KeyCtrlG:
		return d.ask(m)
	case !submits(key):
		d.message.edit(key)
	case d.listed && len(d.changes) == 0:
		return d.submit(m, "")
	case d.listed && message != "":
		m.unsent[d.of.key] = message
		return d.submit(m, message)
	}
	return nil
}

// ask has an agent write the message. It is only ever a proposal: nothing is committed until the user accepts it.
func (d *draftDialog) ask(m *model) tea.Cmd {
	if d.asking || len(d.changes) == 0 {
		return nil
	}
	d.asking = true
	w, before := m.world, d.message.String()
	return w.background(func(ctx context.Context) reply {
		message, err := w.Engine.SuggestMessage(ctx, d.of.card.ID)
		return func(m *model) tea.Cmd {
			d.asking = false
			switch {
			case err != nil:
				return m.say(failed(err).toast)
			case d.message.String() != before:
				return m.say(failed(errTypedMeanwhile).toast)
			case m.dialog == d:
				d.message = fieldOf(message)
			}
			m.unsent[d.of.key] = message // it has been paid for, so it outlives the dialog
			return nil
		}
	})
}

var errTypedMeanwhile = errors.New("you typed meanwhile, so your message stays; the agent's is in Runs")

func (d *draftDialog) submit(m *model, message string) tea.Cmd {
	m.dialog = nil
	// The dialog may have been open for long, so the engine is told what the user saw.
	t, request := d.of, handover.Request{Message: message, Hold: d.hold, OnlyShown: true, Shown: d.changes}
	return m.begin(job{key: t.key, doing: "drafting " + t.name}, func(ctx context.Context, w *world) result {
		outcome, err := w.Engine.Draft(ctx, t.card.ID, request)
		r := resultOf(outcome, err, capital(t.name)+" is drafted already")
		if err == nil {
			r.then = func(m *model, _ bool) tea.Cmd {
				delete(m.unsent, t.key)
				return nil
			}
		}
		return r
	})
}

func (d *draftDialog) view(m *model) view.Dialog {
	hold := view.Hint{Key: "tab", Text: "hold: no"}
	if d.hold {
		hold.Text = "hold: yes"
	}
	v := view.Dialog{Title: "Draft " + d.of.name, Hints: []view.Hint{{Key: "enter", Text: "commit and push"}, hold, cancelHint()}}
	switch {
	case !d.listed:
		v.Body, v.Hints = m.painter.Aside("Looking at the worktree…"), v.Hints[1:]
	case d.unfit != nil:
		v.Body, v.Hints = m.painter.Failure(capital(d.unfit.Error())), v.Hints[2:]
	case len(d.changes) == 0:
		v.Body, v.Hints[0].Text = m.painter.Prose("Nothing is uncommitted. This pushes "+string(d.of.card.Branch)+" and makes its pull request a draft."), "push"
	default:
		v.Body, v.Field = m.painter.Changes(d.changes), d.message.view("the commit message")
		ask := view.Hint{Key: "ctrl+g", Text: "ask agent"}
		if d.asking {
			ask.Text = "asking…"
		}
		v.Hints = slices.Insert(v.Hints, 2, ask)
	}
	return v
}
