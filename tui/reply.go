package tui

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/english"
	"pablo/core/ledger"
	"pablo/core/task"
	"pablo/tui/view"
)

func amongThreads(m *model, _ target) string {
	return unless(m.amongThreads() || m.readingCode(), "select a thread first: "+m.keys.Label("reply")+" opens the threads")
}

func aDraft(m *model, _ target) string {
	thread := m.selectedRow().thread
	return unless(thread != nil && thread.Draft != nil, "there is no draft here")
}

func anOpenThread(m *model, _ target) string {
	if thread := m.selectedRow().thread; thread != nil && !thread.Resolved && thread.Unresolvable != "" {
		return "pablo cannot resolve this thread, as " + thread.Unresolvable
	}
	return unless(len(m.selectedRow().resolvable()) > 0, "only an open thread on a file can be resolved")
}

func aSuggestion(m *model, t target) string {
	thread := m.selectedRow().thread
	if thread == nil || thread.Resolved || t.card.OnlyWatched() {
		return "there is no suggestion for you here"
	}
	_, suggests := thread.Suggested()
	return unless(suggests, "there is no suggestion here")
}

// replyEditor writes a draft: in its thread's place on the Reviews page, and otherwise in a box.
type replyEditor struct {
	of target
	// thread is as the user saw it when they began. It has no id for a new comment on the pull request.
	thread  task.ThreadView
	text    field
	resolve bool
	// begins has the place of a new thread on a line.
	begins task.DraftComment
	// from is the dialog to go back to, if any.
	from *sendDialog
}

func threadKey(t target, id task.ShortID) view.Key { return t.key + " " + view.Key(id) }

func (m *model) reply(t target) tea.Cmd {
	_, line := m.selectedLine()
	switch row := m.selectedRow(); {
	case line != nil:
		return m.commentOnLine(t)
	case m.readingCode() && row.thread == nil:
		return m.refuse("Select a line or a thread first")
	case !m.amongThreads() && !m.readingCode():
		m.visit(reviewsPage)
		return nil
	case row.thread != nil:
		return m.editReply(t, *row.thread, nil)
	case row.key == newCommentRow:
		return m.editReply(t, task.ThreadView{Kind: task.OnlyDraft}, nil)
	}
	return m.refuse("Select a thread to reply to")
}

func (m *model) editReply(t target, thread task.ThreadView, from *sendDialog) tea.Cmd {
	return m.showEditor(&replyEditor{of: t, thread: thread, from: from})
}

func (m *model) showEditor(e *replyEditor) tea.Cmd {
	if draft := e.thread.Draft; draft != nil {
		e.text, e.resolve = fieldOf(draft.Text), draft.Resolve
	}
	if unsent, kept := m.unsent[e.key()]; kept {
		e.text = fieldOf(unsent)
	}
	return m.show(e)
}

func (e *replyEditor) key() view.Key {
	return threadKey(e.of, cmp.Or(e.thread.Short, task.ShortID(e.thread.Place())))
}

// editorOf is the editor that is open in that thread's row, if one is.
func (m *model) editorOf(p *threadsPage, id task.ShortID) *replyEditor {
	if e, editing := m.dialog.(*replyEditor); editing && e.thread.Short == id && e.inPlace(m) && p == m.pane.threads {
		return e
	}
	return nil
}

// inPlace can end while the user types, as when the task leaves the board.
func (e *replyEditor) inPlace(m *model) bool {
	row := m.selectedRow()
	return e.from == nil && m.amongThreads() && m.pane.threads.of == e.of.key && (row.key == string(e.thread.Short) || row.key == newCommentRow && e.thread.Short == "")
}

func (e *replyEditor) look() *view.Editor {
	return &view.Editor{Field: *e.text.view("alt+enter starts a new line"), Resolve: e.resolve}
}

// postable is false where the words belong to a send or to a review, or speak of a commit that has yet to be pushed.
func (e *replyEditor) postable() bool {
	if draft := e.thread.Draft; draft != nil && (draft.Verdict != "" || draft.Commit != "") {
		return false
	}
	return e.from == nil && (e.thread.Kind != task.OnlyDraft || e.thread.Path == "")
}

// draft is the user's own once they have changed its words. It keeps the commit that it speaks of, unless they
// have been shown that it is held back and want it sent all the same.
func (e *replyEditor) draft() task.DraftComment {
	draft := e.thread.Reply(e.text.String(), e.resolve)
	draft.Path, draft.Line, draft.OnBase, draft.Commit = e.begins.Path, e.begins.Line, e.begins.OnBase, e.begins.Commit
	old := e.thread.Draft
	if old != nil && e.untouched() {
		draft.Text, draft.By = old.Text, old.By
	}
	if old != nil && (e.thread.Held == "" || e.from == nil) {
		draft.Commit = old.Commit
	}
	return draft
}

// untouched allows for the field, which drops control characters.
func (e *replyEditor) untouched() bool {
	before := ""
	if e.thread.Draft != nil {
		before = fieldOf(e.thread.Draft.Text).String()
	}
	return e.text.String() == before
}

func (e *replyEditor) press(m *model, key tea.KeyMsg) tea.Cmd {
	empty := strings.TrimSpace(e.text.String()) == "" && !e.resolve
	switch {
	case key.Type == tea.KeyTab:
		e.resolve = !e.resolve && e.thread.Resolvable()
	case key.Type == tea.KeyCtrlS && e.postable() && !empty:
		return e.submit(m, "replying on", Engine.Reply)
	case !submits(key):
		e.text.edit(key)
	case !empty:
		return e.submit(m, "keeping a draft for", Engine.KeepDraft)
	case e.thread.Draft != nil:
		e.cancel(m)
		return m.dropDraftOf(e.of, e.thread, e.from)
	}
	return nil
}

// cancel keeps what was typed, for the next time that the user replies there.
func (e *replyEditor) cancel(m *model) {
	delete(m.unsent, e.key())
	if !e.untouched() && strings.TrimSpace(e.text.String()) != "" {
		m.unsent[e.key()] = e.text.String()
	}
	m.dialog = nil
	if e.from != nil {
		m.dialog = e.from
	}
}

func (e *replyEditor) submit(m *model, verb string, call func(Engine, context.Context, task.ID, task.DraftComment) (ledger.Outcome, error)) tea.Cmd {
	e.cancel(m)
	t, draft := e.of, e.draft()
	return m.changeThread(job{key: e.key(), doing: verb + " " + t.name, words: draft.Text}, e.from, func(m *model) { delete(m.unsent, e.key()) },
		func(ctx context.Context, engine Engine) (ledger.Outcome, error) {
			return call(engine, ctx, t.card.ID, draft)
		})
}

// changeThread runs a job on one thread. If that began in a send dialog, the dialog then looks again.
func (m *model) changeThread(j job, from *sendDialog, succeeded func(*model), call func(context.Context, Engine) (ledger.Outcome, error)) tea.Cmd {
	if from != nil && !m.busy(j.key) {
		from.changing++
	}
	return m.begin(j, func(ctx context.Context, w *world) result {
		outcome, err := call(ctx, w.Engine)
		r := resultOf(outcome, err, "")
		r.then = func(m *model, _ bool) tea.Cmd {
			if err == nil && succeeded != nil {
				succeeded(m)
			}
			if from == nil {
				return nil
			}
			return from.changed(m, err)
		}
		return r
	})
}

func (e *replyEditor) view(m *model) view.Dialog {
	d := view.Dialog{Hints: []view.Hint{{Key: "enter", Text: "keep as a draft"}}}
	if e.postable() {
		d.Hints = append(d.Hints, view.Hint{Key: "ctrl+s", Text: "post now"})
	}
	if e.thread.Resolvable() {
		d.Hints = append(d.Hints, view.Hint{Key: "tab", Text: "resolve: " + yesOrNo(e.resolve)})
	}
	d.Hints = append(d.Hints, cancelHint())
	d.InPlace = e.inPlace(m)
	if d.InPlace {
		m.pane.threads.blocks.RevealEnd()
		return d
	}
	thread := e.thread
	thread.Draft, thread.NeedsAnswer = nil, false
	d.Title, d.Body, d.Field = "Reply on "+e.of.name, m.painter.Thread(thread, false, nil), &e.look().Field
	if thread.Kind == task.OnlyDraft {
		d.Title = "Comment on " + e.of.name
	}
	return d
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func (m *model) dropDraft(t target) tea.Cmd { return m.dropDraftOf(t, *m.selectedRow().thread, nil) }

// dropDraftOf keeps the user's own words for as long as the cockpit is open, since one key is all that it takes.
func (m *model) dropDraftOf(t target, thread task.ThreadView, from *sendDialog) tea.Cmd {
	keep := func(m *model) {
		if thread.Draft.By != "" || thread.Draft.Text == "" {
			return
		}
		if thread.Kind == task.OnlyDraft {
			thread.Short = task.ShortID(thread.Place()) // its row goes with it
		}
		m.unsent[threadKey(t, thread.Short)] = thread.Draft.Text
	}
	return m.changeThread(job{key: threadKey(t, thread.Short), doing: "dropping a draft of " + t.name}, from, keep,
		func(ctx context.Context, e Engine) (ledger.Outcome, error) {
			return e.DropDraft(ctx, t.card.ID, thread.Short)
		})
}

func (m *model) applySuggestion(t target) tea.Cmd {
	id := m.selectedRow().thread.Short
	return m.command(t, "applying a suggestion to", func(ctx context.Context, e Engine) (ledger.Outcome, error) {
		return e.ApplySuggestion(ctx, t.card.ID, id)
	})
}

func (m *model) resolveThreads(t target) tea.Cmd {
	threads := m.selectedRow().resolvable()
	c := &confirmation{title: "Resolve " + english.Count(len(threads), "thread") + "?", verb: "resolve", text: "This is done at once, in your name, and with no reply."}
	for _, thread := range threads {
		c.items = append(c.items, path.Base(thread.Place())+"  "+thread.Comments[0].Body)
	}
	if slices.ContainsFunc(threads, func(thread task.ThreadView) bool { return thread.Draft != nil && thread.Draft.Text != "" }) {
		c.text += " A draft there is dropped."
	}
	c.do = func(m *model) tea.Cmd {
		return m.command(t, "resolving threads of", func(ctx context.Context, e Engine) (all ledger.Outcome, _ error) {
			for _, thread := range threads {
				outcome, err := e.Reply(ctx, t.card.ID, thread.Reply("", true))
				all.Events, all.Warnings = append(all.Events, outcome.Events...), append(all.Warnings, outcome.Warnings...)
				if err != nil {
					return all, err
				}
			}
			return all, nil
		})
	}
	return m.show(c)
}
