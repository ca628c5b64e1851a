package web

import (
	"fmt"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
)

// tab is the address of one of the lists.
type tab string

const (
	boardTab  tab = "/"
	inboxTab  tab = "/inbox"
	runsTab   tab = "/runs"
	closedTab tab = "/closed"
)

// page is a body, and what the frame shows around it.
type page struct {
	query.Snapshot
	project task.Project
	title   string
	tab     tab
	body    g.Node
	// mistake is in the configuration, and failure is why the body is missing or old.
	mistake, failure error
	// asOf is when an old body was read.
	asOf time.Time
	// partial is set for a body that only adds to what the browser has.
	partial bool
}

func (p *page) document() g.Node {
	title := p.title + " · pablo"
	if turn := p.Board.Tally().NeedYou; turn > 0 {
		title = fmt.Sprintf("(%d) %s", turn, title)
	}
	return h.Doctype(h.HTML(h.Lang("en"),
		h.Head(
			h.Meta(h.Charset("utf-8")),
			h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.Meta(h.Name("color-scheme"), h.Content("light dark")),
			h.TitleEl(line(title)),
			h.Link(h.Rel("icon"), h.Href("/static/icon.svg")),
			g.Map([]string{"frame", "board", "task"}, func(sheet string) g.Node {
				return h.Link(h.Rel("stylesheet"), h.Href("/static/"+sheet+".css"))
			}),
			h.Script(h.Src("/static/refresh.js"), h.Type("module")),
			h.Script(h.Src("/static/copy.js"), h.Type("module")),
			h.NoScript(h.Meta(g.Attr("http-equiv", "refresh"), h.Content("20"))),
		),
		h.Body(p.bar(), h.Main(h.Class("page"), p.banners(), p.body)),
	))
}

func (p *page) bar() g.Node {
	link := func(to tab, name string, count int, about ...g.Node) g.Node {
		return h.A(h.Href(string(to)), g.If(to == p.tab, h.Aria("current", "page")), g.Text(name),
			g.If(count > 0, g.Group{space(), h.B(g.Group(about), g.Textf("%d", count))}))
	}
	return h.Header(h.Class("bar"), div("page",
		h.A(h.Class("brand"), h.Href("/"), g.Text("pablo"), g.If(p.project != "", space()), fact(p.project)),
		h.Nav(
			link(boardTab, "Board", p.Board.Tally().NeedYou, h.Class("yours"), h.Title("Tasks that need you")),
			link(inboxTab, "Inbox", len(p.Inbox.Items)),
			link(runsTab, "Runs", len(p.Active), h.Title("Under way")),
			link(closedTab, "Closed", 0),
		),
	))
}

func (p *page) banners() g.Node {
	return div("banners", h.ID("banners"), h.Role("status"),
		banner(board.Bad, "The dashboard has stopped.", h.ID("gone"), prose("This is the last that it showed; `pablo web` brings it back.")),
		with(p.failure, func(err error) g.Node {
			return banner(board.Bad, "The store cannot be read.", h.ID("failure"), prose(err.Error()),
				g.If(p.body != nil, mutedNote(g.Textf("This is how things stood at %s.", board.Clock(p.Now, p.asOf)))))
		}),
		with(p.mistake, func(err error) g.Node {
			return banner(board.Bad, "The configuration has a mistake.", h.ID("mistake"), prose(err.Error()),
				either(p.Board.Unjudged, mutedNote(g.Text("Until it is mended, pablo shows only what is stored, and judges nothing.")), mutedNote(g.Text("The last good settings still apply."))))
		}),
		g.Map(p.Troubles, func(trouble query.Trouble) g.Node {
			return banner(board.Warning, "Polling fails.", prose(trouble.Text),
				with(board.Ago(p.Now, trouble.Answered), func(when string) g.Node { return mutedNote(g.Textf("It last answered %s.", when)) }))
		}),
		g.If(p.stale(), banner(board.Warning, "Nothing is polling.", h.ID("stale"),
			prose("The dashboard only shows the store: open the cockpit, or let `pablo install` set up the timer."))),
		with(p.Pause, func(pause *task.Pause) g.Node {
			if pause.Until.IsZero() {
				return banner(board.Warning, "Agents are paused.", prose(pause.Why))
			}
			return banner(board.Warning, "Agents are paused until "+board.Clock(p.Now, pause.Until)+".", prose(pause.Why))
		}),
		g.Map(p.Notices, func(notice string) g.Node { return banner(board.Quiet, "", prose(notice)) }),
	)
}

// stale reports whether there have been tasks to poll for a good while, and no poll.
func (p *page) stale() bool {
	_, stale := p.Stale(p.Board.Oldest())
	return stale && !p.Board.Unjudged && len(p.Troubles) == 0
}

func notFound(err error) g.Node {
	return h.Section(h.Class("empty"), h.H1(g.Text("Not found")), h.P(prose(err.Error())), h.P(h.A(h.Href("/"), g.Text("Back to the board"))))
}
