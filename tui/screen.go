package tui

import (
	"cmp"
	"fmt"
	"slices"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/tui/view"
)

// troubles are what has failed in the cockpit's own calls. Each is empty once its call succeeds.
type troubles struct {
	store, style, register, inbox string
	poll                          []string
}

// draw makes the frame, and keeps the list's position that it settled on.
func (m *model) draw() {
	l := m.list()
	s := view.Screen{
		Size: m.size, Header: m.header(), Banners: m.banners(false), Pane: m.paneView(), Full: m.pane.full,
		List:  view.List{Table: l.table, Selected: l.selected, Top: l.top},
		Toast: m.toast, MoreKey: m.keys.Label("messages"), Hints: m.hints(), Spin: m.spinner.step,
	}
	if m.tab == boardTab {
		s.Lanes = m.snapshot.Board.Shown()
	}
	if len(l.targets) == 0 {
		s.List.Empty = m.empty()
	}
	for _, j := range m.jobs {
		s.Doing, s.List.Busy = append(s.Doing, capital(j.doing)), append(s.List.Busy, j.key)
	}
	if m.filtering || l.filter.String() != "" && !m.readingCode() {
		s.Filter = &view.Filter{Field: *l.filter.view(""), Typing: m.filtering, Shown: len(l.targets), Total: l.total}
	}
	if m.log != nil {
		m.showLog(&s)
	}
	if m.dialog != nil {
		d := m.dialog.view(m)
		d.Refusal = m.refusal
		d.Viewport, s.Dialog, s.Hints = &m.dialogViewport, &d, nil
		if d.InPlace {
			s.Dialog, s.Hints = nil, d.Hints
		}
	}
	m.frame = m.painter.Draw(s)
	l.top = m.frame.List.Top
}

func (m *model) header() view.Header {
	return view.Header{
		Tally: m.snapshot.Board.Tally(), Unknown: m.snapshot.Now.IsZero() || m.snapshot.Board.Unjudged, Project: m.Where.Project, Tab: int(m.tab),
		Tabs:   []view.Tab{{Name: boardTab.String()}, {Name: inboxTab.String(), Count: len(m.snapshot.Inbox.Items)}, {Name: runsTab.String(), Count: len(m.snapshot.Active)}},
		Polled: m.snapshot.Polled, Polling: m.poller.asked, Spent: m.snapshot.SpentToday,
	}
}

// banners lists lasting problems and notices, the most urgent first. Without all, it keeps to those that matter on this tab.
func (m *model) banners(all bool) []view.Banner {
	var banners []view.Banner
	add := func(tone board.Tone, text string, hint view.Hint) {
		if text != "" && !slices.ContainsFunc(banners, func(b view.Banner) bool { return b.Text == text }) {
			banners = append(banners, view.Banner{Tone: tone, Text: text, Hint: hint})
		}
	}
	for _, text := range []string{m.troubles.store, m.seen.mistake, m.troubles.style} {
		add(board.Bad, text, view.Hint{})
	}
	for _, trouble := range m.snapshot.Troubles {
		add(board.Warning, trouble.Text, view.Hint{})
		if len(banners) > 0 {
			banners[len(banners)-1].Since = trouble.Answered
		}
	}
	for _, text := range m.troubles.poll {
		add(board.Warning, text, view.Hint{})
	}
	if all || len(m.snapshot.Projects) == 0 {
		add(board.Warning, m.troubles.register, view.Hint{})
	}
	if all || m.tab == inboxTab || m.lists[boardTab].total == 0 {
		add(board.Warning, m.troubles.inbox, view.Hint{})
	}
	if pause := m.snapshot.Pause; pause != nil {
		text := "Agents are paused: " + pause.Why
		if !pause.Until.IsZero() {
			text = fmt.Sprintf("Agents are paused until %s: %s", m.painter.Clock(pause.Until), pause.Why)
		}
		add(board.Warning, text, m.hint("pause", "resume"))
	}
	add(board.Quiet, m.away.offer(), m.hint("digest", "digest"))
	for _, notice := range m.snapshot.Notices {
		add(board.Quiet, notice, m.hint("dismiss-notices", "dismiss"))
	}
	add(board.Quiet, m.Banner, view.Hint{})
	return banners
}

// empty says why a list has no rows, and what to press.
func (m *model) empty() view.Empty {
	start := m.hint("new", "start a task from an issue or a few words")
	switch pulls, items := len(m.unadopted()), len(m.snapshot.Inbox.Items); {
	case m.list().total > 0:
		return view.Empty{Title: "Nothing matches the filter", Hints: []view.Hint{m.hint("back", "clear it")}}
	case m.snapshot.Now.IsZero():
		return view.Empty{Title: "The board cannot be read", Hints: []view.Hint{m.hint("messages", "read why")}}
	case m.tab == runsTab && !m.runsRead:
		return view.Empty{}
	case m.tab == runsTab:
		return view.Empty{Title: "No agent has run yet", Hints: []view.Hint{m.hint("agent", "on the Board launches one")}}
	case items == 0 && !m.inbox.asked:
		return view.Empty{Title: "Looking for your issues and pull requests…", Hints: []view.Hint{start}}
	case len(m.snapshot.Projects) == 0:
		return view.Empty{Title: "No project yet", Text: "Run pablo inside a git repository, which adds it.", Hints: []view.Hint{m.hint("quit", "quit")}}
	case m.tab == inboxTab:
		text := cmp.Or(unless(m.troubles.inbox == "", "It could not be fetched."), "Every issue and pull request of yours has a task.")
		return view.Empty{Title: "The inbox is empty", Text: text, Hints: []view.Hint{m.hint("poll", "look again"), start}}
	default:
		var hints []view.Hint
		if pulls > 0 {
			hints = append(hints, m.hint("adopt-all", "adopt your "+english.Count(pulls, "open "+m.snapshot.Inbox.Words().Pull)))
		}
		if items > pulls {
			hints = append(hints, m.hint("next-tab", "see the "+english.Count(items-pulls, "issue")+" assigned to you"))
		}
		return view.Empty{Title: "No tasks yet", Hints: append(hints, start)}
	}
}
