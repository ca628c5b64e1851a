package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/core/ledger"
	"pablo/core/query"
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
		Title: fmt.Sprintf("Tell %s of %s", d.name(), d.of.name), Body: view.Stack(m.painter.Aside(timeline.WhatFollows(d.to)), m.painter.Quoted(d.about)), Field: d.message.view("your message"),
		Hints: []view.Hint{{Key: "enter", Text: "send"}, {Key: "alt+enter", Text: "new line"}, cancelHint()},
	}
	if question := d.to.Hold.Question; question != "" {
		v.Title, v.Body, v.Field.Placeholder = fmt.Sprintf("Answer %s of %s", d.name(), d.of.name), m.painter.Prose(question), "your answer"
	}
	return v
}

// report is the Report page of a task. It begins with earlier, which is scrolled past until the user goes back.
func (m *model) report(detail query.Detail, status view.Body) (body, earlier view.Body) {
	p, talk := m.painter, detail.Conversation()
	if len(talk) == 0 {
		return view.Stack(status, p.Report(detail, m.keys.Label("agent"))), nil
	}
	earlier, now := p.Conversation(talk, status)
	earlier = view.Cached(earlier)
	// pablo may have launched another agent meanwhile.
	last := talk[len(talk)-1]
	detail.Runs = slices.DeleteFunc(slices.Clone(detail.Runs), func(run query.RunView) bool {
		return run.ID <= last.ID || run.Cause.By == task.ByUser
	})
	return view.Stack(earlier, now, view.When(len(detail.Runs) > 0, p.Report(detail, m.keys.Label("agent")))), earlier
}

// writerOf is the selected row's run that has work in a scratch worktree and has yet to end, or zero.
func (m *model) writerOf(t target) task.RunSummary {
	for _, run := range slices.Backward(m.snapshot.Active) {
		selected := t.run != nil && t.run.ID == run.ID || t.card != nil && t.card.ID == run.Task
		if selected && run.Dir != "" && (len(run.Phases) > 0 || run.Name == task.Resolver) {
			return run.RunSummary
		}
	}
	return task.RunSummary{}
}

func hasQuestion(t target) bool {
	return t.card != nil && t.card.Flagged(task.FlagQuestion)
}

func aSyncToUndo(_ *model, t target) string {
	last := t.card.Sync.Last
	return unless(last != nil && !last.Undone, t.name+" has no rebase to undo")
}

func (m *model) undoSync(t target) tea.Cmd {
	last := t.card.Sync.Last
	text := fmt.Sprintf("%s goes back from %s to %s, unless it has changed since.", t.card.Branch, last.To.Short(), last.From.Short())
	if last.Pushed {
		text += " That is pushed too."
	}
	return m.show(&confirmation{title: "Undo the rebase of " + t.name + "?", text: text, verb: "undo", do: func(m *model) tea.Cmd {
		return m.command(t, "undoing the rebase of", func(ctx context.Context, e Engine) (ledger.Outcome, error) { return e.UndoSync(ctx, t.card.ID) })
	}})
}

// talkHints lead the footer where the resolver has just rewritten the branch.
func (m *model) talkHints(t target) []view.Hint {
	switch {
	case m.tab != boardTab || t.card == nil:
	case t.card.LastRun != nil && t.card.LastRun.Name == task.Resolver && t.card.LastRun.Status == task.RunDone && aSyncToUndo(m, t) == "":
		return []view.Hint{m.hint("undo", "undo the rebase")}
	}
	return nil
}

// warning adds one to a result, if there is one.
func (r result) warning(text string) result {
	if text != "" && r.toast.Tone != board.Bad {
		r.toast.Tone, r.toast.Text = board.Warning, strings.TrimSpace(r.toast.Text+"\n"+capital(text))
	}
	return r
}

// watchWriter asks for a writer's changes again. While it is held or queued they stand still, and git is left alone.
func (m *model) watchWriter(ctx context.Context, get getter) tea.Cmd {
	const every = 2 * time.Second
	if m.pane.fetch.writer.Status == task.RunRunning {
		return m.fetchPage(ctx, every, get)
	}
	return nil
}
