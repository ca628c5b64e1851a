package tui

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/tui/view"
)

// page is one of the detail pane's tabs.
type page string

const (
	reportPage  page = "Report"
	checksPage  page = "Checks"
	reviewsPage page = "Reviews"
	issuePage   page = "Issue"
	diffPage    page = "Diff"
	historyPage page = "History"
	logPage     page = "Log"
	aboutPage   page = "About"
)

func (t tab) pages() []page {
	switch t {
	case boardTab:
		return []page{reportPage, checksPage, reviewsPage, issuePage, diffPage, historyPage}
	case runsTab:
		return []page{reportPage, logPage}
	default:
		return []page{aboutPage}
	}
}

// pane is the detail of the selected row.
type pane struct {
	of   view.Key
	full bool
	// page is a position in the tab's pages.
	page int
	// visiting is set while a key has the full screen on another page than before, to which `back` returns.
	visiting bool
	before   int
	viewport view.Viewport
	// tail keeps the end of a growing page in view.
	tail bool
	// earlier is the start of a conversation, which is kept out of view until the user has scrolled.
	earlier  view.Body
	scrolled bool
	// news stays on show after it has been marked read, until the selection moves.
	news string

	detail    query.Detail
	detailErr error
	// stale is set when the store has changed since detail was asked for, and reading while it is being read.
	stale, reading bool
	fetch          fetch
	// threads is set while the Reviews page of a pull request is on show.
	threads *threadsPage
	// code is set while the Diff page is.
	code *codePage
	// body caches the laid-out page. It is nil when the page has changed.
	body view.Body
}

// fetch is the part of a page that is not in the store.
type fetch struct {
	of   view.Key
	page page
	// writer is the run whose changes are shown as they grow.
	writer  task.RunSummary
	number  int
	cancel  context.CancelFunc
	loading bool
	content content
	err     error
	body    view.Body
}

// content draws what was fetched, in the current theme.
type content func(view.Painter) view.Body

func (p *pane) follow(t target) {
	if p.of != t.key {
		p.of, p.news, p.stale = t.key, "", true
		p.detail, p.detailErr = query.Detail{}, nil
		p.turnTo(p.page)
	}
	if t.card != nil && t.card.Attention.Unread != "" {
		p.news = t.card.Attention.Unread
	}
	p.full = p.full && t.key != ""
	p.visiting = p.visiting && p.full
}

// visit puts a page on the full screen.
func (m *model) visit(to page) {
	p := &m.pane
	if !p.full {
		p.full, p.visiting, p.before = true, true, p.page
	}
	p.turnTo(slices.Index(m.tab.pages(), to))
}

// leave ends the full screen.
func (p *pane) leave() {
	if p.visiting && p.page != p.before {
		p.turnTo(p.before)
	}
	p.full = false
}

func (p *pane) turnTo(page int) {
	p.page, p.viewport, p.tail, p.body = page, view.Viewport{}, false, nil
	p.scrolled = false
}

func (p *pane) refetch() {
	if p.fetch.cancel != nil {
		p.fetch.cancel()
	}
	p.fetch = fetch{number: p.fetch.number + 1}
}

// blocks is nil for a page that has no rows to select.
func (p *pane) blocks() *view.Blocks {
	switch {
	case p.threads != nil:
		return &p.threads.blocks
	case p.code != nil:
		return &p.code.blocks
	}
	return nil
}

func (m *model) page() page { return m.tab.pages()[m.pane.page] }

// fillPane asks for whatever the pane lacks.
func (m *model) fillPane() tea.Cmd {
	t := m.target()
	m.pane.follow(t)
	return tea.Batch(m.loadDetail(t), m.loadCode(t), m.loadPage(t), m.loadThreads(t))
}

func (m *model) loadDetail(t target) tea.Cmd {
	p := &m.pane
	if !p.stale || p.reading {
		return nil
	}
	p.stale, p.body = false, nil
	if t.card == nil {
		return nil
	}
	p.reading = true
	w := m.world
	return w.background(func(context.Context) reply {
		detail, err := w.readDetail(t.card.ID)
		return func(m *model) tea.Cmd {
			m.pane.reading = false
			if m.pane.of == t.key {
				m.pane.detail, m.pane.detailErr, m.pane.body = detail, err, nil
			}
			return nil
		}
	})
}

func (m *model) loadPage(t target) tea.Cmd {
	// The delay keeps a page that the user only passes through from being fetched.
	const delay = 150 * time.Millisecond
	p, page := &m.pane, m.page()
	var writer task.RunSummary
	if page == reportPage {
		writer = m.writerOf(t)
	}
	if p.fetch.of == t.key && p.fetch.page == page && p.fetch.writer == writer {
		return nil
	}
	p.refetch()
	p.fetch.of, p.fetch.page, p.fetch.writer = t.key, page, writer
	get := fetcher(t, page)
	if writer.ID != 0 {
		get = fetching(writer.ID, Engine.WorkSoFar, view.Painter.WorkSoFar)
	}
	if get == nil && p.code == nil {
		return nil
	}
	ctx, cancel := context.WithCancel(m.backgroundCtx)
	p.fetch.cancel, p.fetch.loading, p.tail = cancel, writer.ID == 0, page == logPage
	if p.code != nil {
		return m.readCode(ctx, t, delay)
	}
	return m.fetchPage(ctx, delay, get)
}

type getter func(context.Context, Engine) (content, error)

func (m *model) fetchPage(ctx context.Context, wait time.Duration, get getter) tea.Cmd {
	const logEvery = time.Second
	w, number, growing := m.world, m.pane.fetch.number, m.target().run != nil && m.target().run.Status.Active()
	return w.background(func(context.Context) reply {
		if !sleep(ctx, wait) {
			return nil
		}
		got, err := get(ctx, w.Engine)
		return func(m *model) tea.Cmd {
			f := &m.pane.fetch
			if f.number != number {
				return nil
			}
			f.loading, f.content, f.err, f.body = false, got, err, nil
			switch {
			case f.writer.ID != 0:
				return m.watchWriter(ctx, get)
			case growing:
				return m.fetchPage(ctx, logEvery, get)
			}
			return nil
		}
	})
}

// fetcher is nil for a page that the store has all of.
func fetcher(t target, page page) getter {
	switch {
	case page == logPage && t.run != nil:
		return fetching(t.run.ID, readLog, view.Painter.Log)
	case t.item != nil && t.item.Issue != nil:
		return fetching(t.item.Issue.Ref, Engine.InboxText, view.Painter.IssueText)
	case t.card == nil:
		return nil
	case page == reviewsPage && t.card.PR != nil:
		return fetching(t.card.ID, Engine.Discussion, view.Painter.Description)
	case page == issuePage && t.card.Issue != nil:
		return fetching(t.card.ID, Engine.IssueText, view.Painter.IssueText)
	default:
		return nil
	}
}

func fetching[ID, T any](id ID, get func(Engine, context.Context, ID) (T, error), draw func(view.Painter, T) view.Body) getter {
	return func(ctx context.Context, e Engine) (content, error) {
		got, err := get(e, ctx, id)
		return func(p view.Painter) view.Body { return draw(p, got) }, err
	}
}

func readLog(e Engine, ctx context.Context, id task.RunID) (string, error) { //nolint:revive // shaped like Engine's method expressions
	const longest = 128 << 10
	log := text.NewTail(longest)
	err := e.Log(ctx, id, false, log)
	if log.Cut() {
		return "…\n" + log.Lines(), err
	}
	return log.Lines(), err
}

// paneView is nil with nothing selected.
func (m *model) paneView() *view.Pane {
	t, p := m.target(), &m.pane
	var v view.Pane
	switch {
	case t.card != nil:
		v = m.painter.TaskPane(*t.card, m.keyOf(t.card.Next))
	case t.run != nil:
		v = m.painter.RunPane(*t.run)
	case t.request != nil:
		v = m.painter.RequestPane(*t.request, t.name)
		v.Pages, v.Viewport = []string{string(aboutPage)}, &p.viewport
		v.Body = m.painter.Request(*t.request, m.keys.Label("review"), m.keys.Label("browse"))
		return &v
	case t.item != nil:
		v = m.painter.InboxPane(*t.item, m.snapshot.Several)
	default:
		return nil
	}
	for _, page := range m.tab.pages() {
		v.Pages = append(v.Pages, string(page))
	}
	v.Page, v.Viewport, v.Tail, v.Loading = p.page, &p.viewport, p.tail, p.fetch.loading
	if p.body == nil {
		p.earlier = nil
		p.body = view.Cached(m.storedBody(t))
	}
	if p.fetch.body == nil {
		p.fetch.body = view.Cached(m.fetchedBody())
	}
	v.Body, v.Earlier = view.Stack(p.body, p.fetch.body), view.When(!p.scrolled, p.earlier)
	if p.threads != nil {
		v.Blocks, p.threads.blocks.NoCursor = &p.threads.blocks, !p.full
	}
	if p.code != nil {
		v.Code = m.codeView()
		v.Blocks = v.Code.Blocks
	}
	return &v
}

func (m *model) storedBody(t target) view.Body {
	p, page := m.painter, m.page()
	switch {
	case t.item != nil:
		return p.InboxItem(*t.item, m.keys.Label("open"))
	case t.run != nil && page == reportPage:
		return p.Run(*t.run)
	case t.run != nil:
		return nil
	case m.pane.detailErr != nil:
		return p.Failure(m.pane.detailErr.Error())
	}
	detail := m.pane.detail
	read := detail.ID == t.card.ID
	detail.Card = *t.card
	switch page {
	case reportPage:
		const causesAboveReport = 2
		body := view.Stack(p.Status(*t.card, m.pane.news), p.Causes(*t.card, m.failureKeys(), causesAboveReport))
		if read {
			body, m.pane.earlier = m.report(detail, body)
		}
		return body
	case checksPage:
		return view.Stack(p.Causes(*t.card, m.failureKeys(), len(t.card.Checks.Failed)), p.Checks(*t.card), p.MergeBox(*t.card))
	case reviewsPage:
		return p.Reviews(*t.card)
	case issuePage:
		return p.Issue(*t.card)
	case historyPage:
		return p.History(detail)
	default:
		return nil
	}
}

func (m *model) fetchedBody() view.Body {
	switch f := m.pane.fetch; {
	case f.loading:
		return m.painter.Aside("Loading…")
	case f.err != nil:
		return m.painter.Failure(f.err.Error())
	case f.content != nil:
		return f.content(m.painter)
	default:
		return nil
	}
}

// markReadSoon marks the selected task read if the user, who has just pressed something, stays on it.
// A cockpit that merely sits open on a task never comes here.
func (m *model) markReadSoon() tea.Cmd {
	const dwell = time.Second
	t := m.target()
	if t.card == nil || t.card.Attention.Unread == "" || m.dialog != nil || m.filtering {
		return nil
	}
	w, id, news := m.world, t.card.ID, t.card.Attention.Unread
	mark := w.background(func(context.Context) reply {
		_ = w.Engine.MarkRead(id, news) // the mark stays, and what is wrong with the store has a banner
		return nil
	})
	if m.pane.full {
		return mark
	}
	return w.after(dwell, func(m *model) tea.Cmd {
		if m.target().key != t.key || m.frame.Pane.Shown == 0 {
			return nil
		}
		return mark
	})
}
