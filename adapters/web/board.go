package web

import (
	"fmt"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/timeline"
)

func (p *page) boardBody() g.Node {
	tally := p.Board.Tally()
	header := headline(summary(tally), h.ID("headline"), para("facts",
		g.If(tally.Tasks > 0, fact(lifecycle.Count(tally.Tasks, "task"))),
		g.If(tally.Requests > 0, fact(fmt.Sprint(tally.Requests, " to review"))),
		with(timeline.Cost(p.SpentToday), func(cost string) g.Node { return fact(cost + " today") }),
		either(p.Polled.IsZero(), fact("never polled"), fact("polled "+ago(p.Now, p.Polled))),
	))
	if tally.Tasks == 0 {
		return g.Group{header, p.requests(), emptyState("`pablo start ISSUE` or `pablo start \"some text\"` begins one.", "`pablo adopt --all` takes on your open pull requests.")}
	}
	yours := p.Board.Only(func(card board.Card) bool { return card.YourTurn }).Cards()
	return g.Group{
		header,
		g.If(len(yours) > 0, h.Section(h.Class("turn"), h.ID("turn"), h.Aria("label", "Your turn"), g.Map(yours, p.card))),
		h.Nav(h.Class("strip"), h.ID("strip"), h.Aria("label", "Lanes"), g.Map(p.Board.Lanes, laneCount)),
		div("panel", h.ID("lanes"), g.Map(p.Board.Lanes, func(lane board.Lane) g.Node {
			return g.If(len(lane.Cards) > 0, h.Section(h.Class("lane"), h.ID(laneID(lane)), h.H2(state(lane.Emoji, lane.State)), h.Div(g.Map(lane.Cards, p.row))))
		})),
		p.requests(),
	}
}

func summary(tally board.Tally) string {
	switch {
	case tally.Tasks == 0:
		return "No tasks"
	case tally.YourTurn == 0:
		return "Nothing needs you"
	case tally.YourTurn == 1:
		return "1 task needs you"
	default:
		return fmt.Sprintf("%d tasks need you", tally.YourTurn)
	}
}

func state(emoji string, name task.State) g.Node { return g.Group{line(emoji), space(), line(name)} }

func laneID(lane board.Lane) string { return "lane-" + text.Line(string(lane.State)) }

func laneCount(lane board.Lane) g.Node {
	count := g.Group{state(lane.Emoji, lane.State), space(), h.B(g.Textf("%d", len(lane.Cards)))}
	return either(len(lane.Cards) > 0, h.A(h.Href("#"+laneID(lane)), count), g.If(!lane.Passing, h.Span(count)))
}

func taskPath(id task.ID) g.Node { return h.Href(fmt.Sprint("/tasks/", id)) }

func (p *page) card(c board.Card) g.Node {
	return h.A(h.Class("card"), h.ID(fmt.Sprint("turn-", c.ID)), taskPath(c.ID),
		para("top", span("key", line(c.Label())), span("state", state(c.Emoji, c.State)), span("age", line(age(p.Now, c.Since)))),
		h.H2(p.titled(c.Title, c.Project)),
		div("why", either(len(c.Flags) > 0, flags(c.Flags), h.P(prose(c.Cause.Why)))),
		para("foot", pill(c.Status()), news(c)),
	)
}

func news(c board.Card) g.Node {
	return g.If(c.Attention.Unread != "", span("new", h.Title(text.Line(c.Attention.Unread)), g.Text("new")))
}

func (p *page) row(c board.Card) g.Node {
	return h.A(either(c.YourTurn, h.Class("row yours"), h.Class("row")), h.ID(fmt.Sprint("task-", c.ID)), taskPath(c.ID),
		span("key", g.If(c.YourTurn, h.I(picture("dot", "Your turn"))), line(c.Label())),
		span("title", p.titled(c.Title, c.Project), g.If(!c.YourTurn, g.Group{space(), news(c)})),
		span("pull", with(c.PR, func(pr *task.PullRequest) g.Node { return line(pr.Ref.String()) })),
		span("ci", verdict(c.CIRemark())),
		span("status", pill(c.Status())),
		span("age", line(age(p.Now, c.Since))),
		g.If(len(c.Flags) > 0 && !c.YourTurn, div("under", flags(c.Flags))),
	)
}

// titled names the project too, if there are several.
func (p *page) titled(title string, project task.Project) g.Node {
	return g.Group{line(title), g.If(len(p.Projects) > 1, g.Group{g.Text("\u2002"), span("project", line(project))})}
}
