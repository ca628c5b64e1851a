package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/task"
	"pablo/tui/markdown"
	"pablo/tui/view"
)

// threadsPage is the Reviews page of a task that has a pull request.
type threadsPage struct {
	of view.Key
	// asOf is the reading of the store at which the threads were last asked for.
	asOf          uint64
	reading, read bool
	threads       []task.ThreadView
	err           error
	// unfolded has the keys of rows.
	unfolded map[string]bool
	// rows go with the blocks, one for one.
	rows   []threadRow
	blocks view.Blocks
}

// threadRow is a thread, or a group of them, or with neither, something else on the page.
type threadRow struct {
	key    string
	thread *task.ThreadView
	group  []task.ThreadView
}

const newCommentRow = "new comment"

func (r threadRow) folds() bool {
	return r.group != nil || r.thread != nil && slices.ContainsFunc(r.thread.Comments, func(c task.Comment) bool { return markdown.Folds(c.Body) })
}

// waits reports whether the row is a thread whose answer has yet to be written.
func (r threadRow) waits() bool {
	return r.thread != nil && r.thread.NeedsAnswer && r.thread.Draft == nil
}

// resolvable lists the row's threads that are open and can be resolved.
func (r threadRow) resolvable() []task.ThreadView {
	threads := slices.Clone(r.group)
	if r.thread != nil {
		threads = append(threads, *r.thread)
	}
	return slices.DeleteFunc(threads, func(thread task.ThreadView) bool { return !thread.Resolvable() })
}

// amongThreads reports whether the keys that move are moving among threads.
func (m *model) amongThreads() bool { return m.pane.threads != nil && m.pane.full }

// selectedRow is zero unless the user is among threads.
func (m *model) selectedRow() threadRow {
	if m.readingCode() {
		row, _ := m.pane.code.selected()
		return threadRow{thread: row.thread}
	}
	if !m.amongThreads() {
		return threadRow{}
	}
	return m.pane.threads.selected()
}

func (p *threadsPage) selected() threadRow {
	if p.blocks.Selected >= len(p.rows) {
		return threadRow{}
	}
	return p.rows[p.blocks.Selected]
}

// loadThreads follows the store while the page is on show, and lets go of the threads when it is not.
func (m *model) loadThreads(t target) tea.Cmd {
	if t.card == nil || t.card.PR == nil || m.page() != reviewsPage {
		m.pane.threads = nil
		return nil
	}
	p := m.pane.threads
	if p == nil || p.of != t.key {
		p = &threadsPage{of: t.key, unfolded: map[string]bool{}, blocks: view.Blocks{Fixed: 1, Gap: true}}
		m.pane.threads = p
		m.listThreads(p)
	}
	if p.reading || p.read && p.asOf == m.applied {
		return nil
	}
	p.reading, p.asOf = true, m.applied
	w := m.world
	return w.background(func(ctx context.Context) reply {
		threads, err := w.Engine.Threads(ctx, t.card.ID)
		return func(m *model) tea.Cmd {
			p.reading, p.err = false, err
			if err == nil {
				p.threads = threads
			}
			first := !p.read
			if first {
				p.rows, p.read = nil, true // so that no row stays selected
			}
			m.listThreads(p)
			if i := slices.IndexFunc(p.rows, threadRow.waits); first && i >= 0 {
				p.blocks.Select(i)
			}
			return nil
		}
	})
}

// botGroups takes out the threads of each bot that has several, unless a person waits for an answer in one.
func botGroups(threads []task.ThreadView) (others []task.ThreadView, groups [][]task.ThreadView) {
	const fewest = 3
	byBot := map[task.Account][]task.ThreadView{}
	groupable := func(thread task.ThreadView) bool { return thread.Bot && !thread.NeedsAnswer }
	for _, thread := range threads {
		if groupable(thread) {
			byBot[thread.Comments[0].Author] = append(byBot[thread.Comments[0].Author], thread)
		}
	}
	for _, thread := range threads {
		var group []task.ThreadView
		if groupable(thread) {
			group = byBot[thread.Comments[0].Author]
		}
		switch {
		case len(group) < fewest:
			others = append(others, thread)
		case group[0].Short == thread.Short:
			groups = append(groups, group)
		}
	}
	return others, groups
}

// listThreads makes the rows anew. The selection stays with its row, or if that has gone, in its place.
func (m *model) listThreads(p *threadsPage) {
	painter, selected := m.painter, p.selected().key
	p.rows, p.blocks.Bodies = nil, nil
	add := func(row threadRow, body view.Body) {
		p.rows, p.blocks.Bodies = append(p.rows, row), append(p.blocks.Bodies, body)
	}
	addGroup := func(name, noun string, threads []task.ThreadView) {
		key := noun + " " + name
		add(threadRow{key: key, group: threads}, painter.Group(name, noun, threads, p.unfolded[key]))
		for i := 0; i < len(threads) && p.unfolded[key]; i++ {
			add(threadRow{key: string(threads[i].Short), thread: &threads[i]}, view.Indented(m.threadBody(p, &threads[i])))
		}
	}
	add(threadRow{}, func(width int) []string {
		return view.Stack(m.pane.body, view.When(p.err != nil, painter.Failure(errorText(p.err))))(width)
	})
	if !p.read {
		return
	}
	others, groups := botGroups(slices.DeleteFunc(slices.Clone(p.threads), func(thread task.ThreadView) bool { return !thread.Open() }))
	for i := range others {
		add(threadRow{key: string(others[i].Short), thread: &others[i]}, m.threadBody(p, &others[i]))
	}
	for _, group := range groups {
		addGroup(group[0].Comments[0].Author.String(), "remark", group)
	}
	if settled := slices.DeleteFunc(slices.Clone(p.threads), task.ThreadView.Open); len(settled) > 0 {
		addGroup("Resolved or answered", "thread", settled)
	}
	add(threadRow{key: newCommentRow}, func(width int) []string {
		if editor := m.editorOf(p, ""); editor != nil {
			return painter.Thread(editor.thread, false, editor.look())(width)
		}
		return view.Stack(painter.Aside("Add a comment…"), m.pane.fetch.body)(width)
	})
	if i := slices.IndexFunc(p.rows, func(row threadRow) bool { return row.key == selected }); selected != "" && i >= 0 {
		p.blocks.Selected = i
	}
	p.blocks.Selected = min(max(1, p.blocks.Selected), len(p.rows)-1)
}

// threadBody lays a thread out once, unless a reply to it is being typed.
func (m *model) threadBody(p *threadsPage, thread *task.ThreadView) view.Body {
	painter, unfolded := m.painter, p.unfolded[string(thread.Short)]
	atRest := view.Lazy(func() view.Body { return painter.Thread(*thread, unfolded, nil) })
	return func(width int) []string {
		if editor := m.editorOf(p, thread.Short); editor != nil {
			return painter.Thread(editor.thread, unfolded, editor.look())(width)
		}
		return slices.Clone(atRest(width)) // an indent changes the lines
	}
}

// unfold reports whether the selected row had anything to fold or unfold.
func (m *model) unfold() bool {
	row := m.selectedRow()
	if !row.folds() {
		return false
	}
	p := m.pane.threads
	p.unfolded[row.key] = !p.unfolded[row.key]
	m.listThreads(p)
	p.blocks.Select(p.blocks.Selected)
	return true
}

// threadHints are the keys for the selected row.
func (m *model) threadHints(t target) (hints []view.Hint) {
	row := m.selectedRow()
	add := func(applies bool, action, text string) {
		if applies {
			hints = append(hints, m.hint(action, text))
		}
	}
	drafted, open := aDraft(m, t) == "", t.card != nil && t.card.Open() && t.card.HasOpenPR()
	folds := m.amongThreads() && row.folds()
	add(folds && !m.pane.threads.unfolded[row.key], "open", "unfold")
	add(folds && m.pane.threads.unfolded[row.key], "open", "fold")
	add(open && row.key == newCommentRow, "reply", "comment")
	add(open && row.thread != nil && !drafted, "reply", "reply")
	add(open && drafted, "reply", "edit")
	add(drafted, "drop", "drop")
	add(open && aSuggestion(m, t) == "", "apply", "apply")
	add(open && len(row.resolvable()) > 0, "resolve", "resolve")
	return hints
}

// clickThread selects a row, or folds the one that is selected.
func (m *model) clickThread(row int) {
	blocks := &m.pane.threads.blocks
	if m.pane.full && blocks.Selected == row {
		m.unfold()
	}
	m.pane.full, blocks.Selected = true, max(blocks.Fixed, row)
}
