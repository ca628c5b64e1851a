package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/runs"
	"pablo/core/task"
	"pablo/core/timeline"
	"pablo/tui/view"
)

// tellDialog takes a message for an agent.
type tellDialog struct {
	of target
	// to is the run as the dialog has described it. It gets the message, whichever has started since.
	to      task.Run
	message field
	// about tells the agent of the line of a diff that the message is about.
	about string
}

func anAgent(_ *model, t target) string {
	if t.run != nil {
		return unless(runs.HasAgent(t.run.Run), t.name+" has no agent to tell")
	}
	return unless(t.card.Open() && t.card.LastRun != nil, t.name+" has no agent to tell")
}

func (m *model) tell(t target) tea.Cmd {
	if t.run != nil {
		return m.showTell(t, t.run.Run)
	}
	if m.pane.detail.ID == t.card.ID {
		return m.showTell(t, m.pane.detail.Addressee())
	}
	// The dialog opens before the task has been read, so that what is typed meanwhile is not taken for commands.
	return m.showTell(t, task.Run{RunSummary: task.RunSummary{Name: "the agent"}, Task: t.card.ID})
}

func (m *model) showTell(t target, to task.Run) tea.Cmd {
	if to.Task == 0 {
		return m.refuse(capital(t.name) + " has no agent to tell")
	}
	d := &tellDialog{of: t, to: to, about: m.aboutLine()}
	if unsent, kept := m.unsent[d.key()]; kept {
		d.message = fieldOf(unsent)
	}
	return m.show(d)
}

func (d *tellDialog) key() view.Key { return "tell " + d.of.key }

func (d *tellDialog) typed() (view.Key, string) { return d.key(), d.message.String() }

func (d *tellDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	words := strings.TrimSpace(d.message.String())
	if !submits(key) || words == "" {
		if !submits(key) {
			d.message.edit(key)
		}
		m.unsent[d.key()] = d.message.String() // esc does not lose it
		return nil
	}
	m.dialog = nil
	return m.begin(job{key: d.key(), doing: "telling " + d.name()}, func(ctx context.Context, w *world) result {
		_, outcome, err := w.Engine.Tell(ctx, d.to.Task, d.to.ID, strings.TrimSpace(words+"\n\n"+d.about))
		r := resultOf(outcome, err, "Told "+d.name())
		if err != nil {
			return r
		}
		r.then = func(m *model, _ bool) tea.Cmd {
			if m.pane.of == d.of.key && d.about == "" {
				m.pane.news = "" // a question that is answered is no news
				m.pane.turnTo(slices.Index(m.tab.pages(), reportPage))
			}
			return nil
		}
		return r
	})
}

func (d *tellDialog) name() string {
	speaker, _ := d.to.Speaker()
	return string(cmp.Or(speaker, d.to.Name))
}

func (d *tellDialog) view(m *model) view.Dialog {
	v := view.Dialog{
		Title: fmt.Sprintf("Tell %s of %s", d.name(), d.of.name), Body: view.Stack(m.painter.Aside(timeline.WhatFollows(d.to)), m.painter.Markdown(d.about)), Field: d.message.view("your message"),
		Hints: []view.Hint{{Key: "enter", Text: "send"}, {Key: "alt+enter", Text: "new line"}, cancelHint()},
	}
	if question := d.to.Hold.Question; question != "" {
		v.Title, v.Body, v.Field.Placeholder = fmt.Sprintf("Answer %s of %s", d.name(), d.of.name), m.painter.Prose(question), "your answer"
	}
	return v
}
