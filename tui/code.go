package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/tui/diff"
	"pablo/tui/view"
)

// codePage is the Diff page. Nothing of it is kept once it is left.
type codePage struct {
	of      view.Key
	version codeVersion
	// change has no files, since those are in files.
	change query.Change
	files  []*diff.File
	gutter view.Gutter
	// baseAsked is set once the base has been fetched, and looked is the last commit that counted as seen.
	baseAsked bool
	looked    task.SHA

	// asOf is the reading of the store at which the threads were last asked for.
	asOf    uint64
	threads []task.ThreadView
	// flipped has the files and threads that the user has folded or unfolded.
	flipped map[string]bool
	search  codeSearch

	// rows go with the blocks, one for one. folded and open go with the files.
	rows   []codeRow
	folded []bool
	open   []int
	blocks view.Blocks
	// bodies each draw the row of their index, whichever that is now.
	bodies []view.Body
	// drawn has the rows that were lately in view, as painter drew them at that width.
	drawn   map[int][]string
	painter view.Painter
	width   int
}

// codeVersion changes when the diff may have.
type codeVersion struct {
	wanted       query.Range
	head, synced task.SHA
	run          task.RunID
	status       task.RunStatus
	reviewed     task.SHA
}

// place is a line of a file, or its heading.
type place struct{ file, line int }

const heading = -1

func (a place) Compare(b place) int { return cmp.Or(a.file-b.file, a.line-b.line) }

// codeRow is a place, or a thread beneath one.
type codeRow struct {
	place
	thread *task.ThreadView
}

// readingCode reports whether the keys that move are moving in a diff.
func (m *model) readingCode() bool { return m.pane.code != nil && m.pane.full }

// loadCode follows the task while the page is on show. loadPage does the reading.
func (m *model) loadCode(t target) tea.Cmd {
	if t.card == nil || m.page() != diffPage {
		m.pane.code = nil
		return nil
	}
	p := m.pane.code
	if p == nil || p.of != t.key {
		p = &codePage{of: t.key, flipped: map[string]bool{}, blocks: view.Blocks{Even: true, Margin: 4}}
		m.pane.code = p
	}
	// What a reviewer reads is what they review, so it never changes under their eyes.
	if version := versionOf(t, p.version.wanted); version != p.version && (!t.card.IsReview() || !m.pane.full || p.files == nil) {
		p.version = version
		m.pane.refetch()
	}
	return tea.Batch(m.loadCodeThreads(t, p), m.noteLook(t, p))
}

func versionOf(t target, wanted query.Range) codeVersion {
	v := codeVersion{wanted: wanted, head: t.card.Reviewing.Head, reviewed: t.card.Reviewing.Last.Commit}
	if t.card.PR != nil && v.head == "" {
		v.head = t.card.PR.Head
	}
	if last := t.card.Sync.Last; last != nil && !last.Undone {
		v.synced = last.To
	}
	if run := t.card.LastRun; run != nil && !t.card.IsReview() {
		v.run, v.status = run.ID, run.Status
	}
	return v
}

func (m *model) loadCodeThreads(t target, p *codePage) tea.Cmd {
	if t.card.PR == nil || p.asOf == m.applied {
		return nil
	}
	w, asOf := m.world, m.applied
	p.asOf = asOf
	return w.background(func(ctx context.Context) reply {
		threads, err := w.Engine.Threads(ctx, t.card.ID)
		return func(*model) tea.Cmd {
			if err == nil && p.asOf == asOf { // what is wrong with the store has a banner
				p.threads, p.change.Head = threads, t.card.PR.Head
				p.list()
			}
			return nil
		}
	})
}

// noteLook makes the commit on the full screen the one that a review is of.
func (m *model) noteLook(t target, p *codePage) tea.Cmd {
	w, commit := m.world, p.change.Commit
	if !m.pane.full || !t.card.IsReview() || commit == p.looked || commit == "" || commit == t.card.Reviewing.Seen {
		return nil
	}
	p.looked = commit
	return w.background(func(context.Context) reply {
		_ = w.Engine.LookAt(t.card.ID, commit) // the flag then stays
		return nil
	})
}

// readCode shows what git has at once, and reads again if a fetch then finds a newer base.
// An empty page gets the start of a long change before the rest is read.
func (m *model) readCode(ctx context.Context, t target, wait time.Duration) tea.Cmd {
	w, p, number := m.world, m.pane.code, m.pane.fetch.number
	wanted := p.version.wanted
	if m.pane.full {
		wait = 0
	}
	show := func(change query.Change, err error) reply {
		files := diff.Prepare(change.Files, change.Generated)
		change.Files = nil
		return func(m *model) tea.Cmd {
			switch {
			case m.pane.fetch.number != number:
			case !change.Partial:
				m.showCode(t, p, change, files, err)
				return m.fetchBase(ctx, t, p)
			case m.pane.fetch.loading && len(p.files) == 0:
				p.take(change, files)
			}
			return nil
		}
	}
	start := make(chan reply, 1)
	return tea.Batch(w.background(func(context.Context) reply {
		defer close(start)
		if !sleep(ctx, wait) {
			return nil
		}
		return show(w.Engine.Change(ctx, t.card.ID, wanted, func(change query.Change) { start <- show(change, nil) }))
	}), w.background(func(context.Context) reply {
		select {
		case then := <-start:
			return then
		case <-ctx.Done():
			return nil
		}
	}))
}

func (m *model) showCode(t target, p *codePage, change query.Change, files []*diff.File, err error) {
	f := &m.pane.fetch
	f.loading, f.err, f.body = false, err, nil
	if err != nil {
		files = nil
	}
	shown := p.change.Commit
	p.take(change, files)
	if len(files) == 0 {
		f.content = func(painter view.Painter) view.Body { return painter.Aside(nothingIn(change.Range)) }
	}
	if t.card.IsReview() && m.pane.full && shown != "" && shown != change.Commit && err == nil {
		m.toast = &view.Toast{Tone: board.Warning, Text: fmt.Sprintf("This is now %s, which was pushed after %s", change.Commit.Short(), shown.Short())}
	}
}

func nothingIn(within query.Range) string {
	switch within {
	case query.NotPushed:
		return "Everything is pushed."
	case query.SinceReview:
		return "Nothing has changed since the review, apart from what came with the base."
	default:
		return "No change against the base yet."
	}
}

func (m *model) fetchBase(ctx context.Context, t target, p *codePage) tea.Cmd {
	if p.baseAsked || t.card.PR == nil {
		return nil
	}
	w := m.world
	return w.background(func(context.Context) reply {
		moved, _ := w.Engine.FetchBase(ctx, t.card.ID) // the base that is here will do
		return func(m *model) tea.Cmd {
			p.baseAsked = ctx.Err() == nil
			if moved && m.pane.code == p {
				m.pane.refetch()
			}
			return nil
		}
	})
}

// take keeps the cursor in its file, and as near as it can to its line.
func (p *codePage) take(change query.Change, files []*diff.File) {
	path, number := "", 0
	if row, selected := p.selected(); selected {
		path = p.files[row.file].Path
		for _, line := range p.files[row.file].Lines[:row.line+1] {
			number = max(number, line.New)
		}
	}
	above := p.blocks.Above()
	p.change, p.files, p.gutter, p.rows = change, files, view.GutterFor(files), nil
	p.list()
	p.search.reset(files)
	at := place{max(0, slices.IndexFunc(files, func(file *diff.File) bool { return file.Path == path })), heading}
	if len(files) > 0 && files[at.file].Path == path {
		at.line, _ = files[at.file].Find(number)
	}
	p.blocks.Show(p.rowAt(at), above)
}

// placed sorts the threads by their places. One whose line is not shown goes under its file's heading.
func (p *codePage) placed() []codeRow {
	if p.change.Partial {
		return nil
	}
	index := make(map[string]int, len(p.files))
	for i, file := range p.files {
		index[file.Path] = i
	}
	var rows []codeRow
	for i := range p.threads {
		thread := &p.threads[i]
		path, number := p.change.Place(*thread)
		file, shown := index[path]
		if !shown {
			continue
		}
		line, exact := p.files[file].Find(number)
		switch {
		case thread.OnBase && !thread.Outdated && thread.Line > 0 && p.change.Range == query.WholeChange:
			line = slices.IndexFunc(p.files[file].Lines, func(line diff.Line) bool { return line.Old == thread.Line })
		case !exact:
			line = heading
		}
		if line != heading || thread.Open() {
			rows = append(rows, codeRow{place{file, line}, thread})
		}
	}
	slices.SortStableFunc(rows, func(a, b codeRow) int { return a.Compare(b.place) })
	return rows
}

// list makes the rows anew, and the cursor stays with its own.
func (p *codePage) list() {
	was, selected := p.selected()
	above, threads := p.blocks.Above(), p.placed()
	p.rows, p.drawn, p.folded, p.open = p.rows[:0], nil, make([]bool, len(p.files)), make([]int, len(p.files))
	for _, row := range threads {
		if row.thread.Open() {
			p.open[row.file]++
		}
	}
	for i, file := range p.files {
		p.folded[i] = file.Dull != "" && p.open[i] == 0
		if folded, chosen := p.flipped[file.Path]; chosen {
			p.folded[i] = folded
		}
		threads = p.listFile(i, threads)
	}
	for i := len(p.bodies); i < len(p.rows); i++ {
		p.bodies = append(p.bodies, func(width int) []string { return p.draw(i, width) })
	}
	p.blocks.Bodies = p.bodies[:len(p.rows)]
	if !selected {
		return
	}
	at := p.rowAt(was.place)
	for i := at + 1; was.thread != nil && i < len(p.rows) && p.rows[i].thread != nil; i++ {
		if p.rows[i].thread.Short == was.thread.Short {
			at = i
		}
	}
	p.blocks.Show(at, above)
}

// listFile returns the threads of the later files.
func (p *codePage) listFile(i int, threads []codeRow) []codeRow {
	lines := p.files[i].Lines
	for line := heading; line < len(lines) && (line == heading || !p.folded[i]); line++ {
		at := place{i, line}
		if !p.files[i].Needless(line) {
			p.rows = append(p.rows, codeRow{place: at})
		}
		for !p.folded[i] && len(threads) > 0 && threads[0].place == at {
			p.rows, threads = append(p.rows, threads[0]), threads[1:]
		}
	}
	for len(threads) > 0 && threads[0].file == i {
		threads = threads[1:]
	}
	return threads
}

// rowAt is the row of a place, or if that is folded away, of its file.
func (p *codePage) rowAt(at place) int {
	i, found := slices.BinarySearchFunc(p.rows, at, func(row codeRow, at place) int { return row.Compare(at) })
	if !found {
		i = max(0, i-1)
	}
	return i
}

func (p *codePage) selected() (_ codeRow, found bool) {
	if len(p.rows) == 0 {
		return codeRow{}, false
	}
	return p.rows[min(max(0, p.blocks.Selected), len(p.rows)-1)], true
}

// draw remembers a few screens of rows, since a frame asks for each several times.
func (p *codePage) draw(i, width int) []string {
	const most = 1000
	if p.drawn == nil || width != p.width || len(p.drawn) > most {
		p.drawn, p.width = map[int][]string{}, width
	}
	lines, known := p.drawn[i]
	if known {
		return lines
	}
	switch row := p.rows[i]; {
	case row.thread != nil:
		lines = p.painter.ThreadAtLine(*row.thread, p.gutter, row.line == heading, p.flipped[threadFold(row.thread)])(width)
	case row.line == heading:
		lines = p.painter.FileHeading(p.files[row.file], p.folded[row.file])(width)
	default:
		lines = p.painter.CodeLine(p.files[row.file], row.line, p.gutter, p.search.text)(width)
	}
	p.drawn[i] = lines
	return lines
}

// threadFold is a key that no path can be.
func threadFold(thread *task.ThreadView) string { return "/" + string(thread.Short) }

func (m *model) codeView() *view.Code {
	p := m.pane.code
	if p.painter != m.painter {
		p.painter, p.drawn = m.painter, nil
	}
	row, _ := p.selected()
	v := &view.Code{Files: p.files, Threads: p.open, Folded: p.folded, File: row.file, Range: slices.Index(p.change.Ranges, p.change.Range)}
	if card := m.target().card; card != nil && card.IsReview() && p.change.Commit != "" {
		v.Commit, v.Outdated = p.change.Commit, p.change.Commit != card.PR.Head
	}
	for _, name := range p.change.Ranges {
		v.Ranges = append(v.Ranges, string(name))
	}
	if _, typing := m.dialog.(*searchDialog); typing || p.search.text != "" {
		v.Search, v.Found = &view.Filter{Field: *p.search.field.view(""), Typing: typing}, p.search.progress(row.place)
	}
	if len(p.rows) > 0 {
		v.Blocks, p.blocks.NoCursor = &p.blocks, !m.pane.full
	}
	return v
}
