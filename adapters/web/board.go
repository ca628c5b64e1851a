package web

import (
	"fmt"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/timeline"
)

func (p *page) boardBody() g.Node {
	tally := p.Board.Tally()
	header := headline(p.summary(tally), h.ID("headline"), para("facts",
		g.If(tally.Tasks > 0, fact(english.Count(tally.Tasks, "task"))),
		fact(tally.InProgressWords()), fact(tally.WithAgentWords()),
		g.If(tally.Requests > 0, fact(fmt.Sprint(tally.Requests, " to review"))),
		with(timeline.Cost(p.SpentToday), func(cost string) g.Node { return fact(cost + " today") }),
		either(p.Polled.IsZero(), fact("never polled"), fact("polled "+board.Ago(p.Now, p.Polled))),
	))
	if tally.Tasks == 0 {
		return g.Group{header, p.requests(), emptyState("`pablo start ISSUE` or `pablo start \"some text\"` begins one.", "`pablo adopt --all` takes on your open pull requests.")}
	}
	pressing := slices.DeleteFunc(p.Board.Ranked(), func(card *board.Card) bool { return !card.Next.Rank.NeedsYou() })
	lanes := p.Board.Shown()
	return g.Group{
		header,
		g.If(len(pressing) > 0, h.Section(h.Class("turn"), h.ID("turn"), h.Aria("label", "Tasks that need you"), g.Map(pressing, p.card))),
		h.Nav(h.Class("strip"), h.ID("strip"), h.Aria("label", "Lanes"), g.Map(lanes, laneCount)),
		div("panel", h.ID("lanes"), g.Map(lanes, func(lane board.Lane) g.Node {
			return g.If(len(lane.Cards) > 0, h.Section(h.Class("lane"), h.ID(laneID(lane)), h.H2(state(lane.Emoji, lane.Name)), h.Div(g.Map(lane.Cards, p.row))))
		})),
		p.requests(),
	}
}

func (p *page) summary(tally board.Tally) string {
	switch {
	case tally.Tasks == 0:
		return "No tasks"
	case p.Board.Unjudged:
		return "Tasks, as stored"
	case tally.NeedYou == 0:
		return "Nothing needs you"
	case tally.NeedYou == 1:
		return "1 task needs you"
	default:
		return fmt.Sprintf("%d tasks need you", tally.NeedYou)
	}
}

func state(emoji, name string) g.Node { return g.Group{line(emoji), space(), line(name)} }

func laneID(lane board.Lane) string { return "lane-" + text.Line(lane.Name) }

func laneCount(lane board.Lane) g.Node {
	count := g.Group{state(lane.Emoji, lane.Name), space(), h.B(g.Textf("%d", len(lane.Cards)))}
	id := h.ID("to-" + laneID(lane))
	return either(len(lane.Cards) > 0, h.A(id, h.Href("#"+laneID(lane)), count), g.If(!lane.Passing, h.Span(id, h.TabIndex("-1"), count)))
}

func taskPath(id task.ID) g.Node { return h.Href(fmt.Sprint("/tasks/", id)) }

func (p *page) card(c *board.Card) g.Node {
	return h.A(h.Class("card"), h.ID(fmt.Sprint("turn-", c.ID)), taskPath(c.ID),
		para("top", span("key", line(c.Name)), span("state", state(c.Emoji, c.StateName)), span("age", line(board.Since(p.Now, c.Since)))),
		h.H2(p.titled(c.Name, c.Title, c.Project)),
		nextStep(c.Next),
		div("why", either(len(c.Flags) > 0, flags(c.Flags), h.P(prose(c.Cause.Why))), with(c.FailureLine(), func(cause string) g.Node { return para("cause", output(cause)) })),
		para("foot", pill(c.Status()), news(*c)),
	)
}

func nextStep(next board.Next) g.Node {
	return g.If(next.Kind != "", para("step "+tone(next.Rank.Tone()), h.I(picture("arrow", "Next:")), h.Span(prose(next.Text))))
}

func news(c board.Card) g.Node {
	return g.If(c.Attention.Unread != "", span("new", h.Title(text.Line(c.Attention.Unread)), g.Text("new")))
}

func (p *page) row(c board.Card) g.Node {
	pressing := c.Next.Rank.NeedsYou()
	return h.A(either(pressing, h.Class("row yours"), h.Class("row")), h.ID(fmt.Sprint("task-", c.ID)), taskPath(c.ID),
		span("key", g.If(pressing, h.I(picture("dot", "Needs you"))), line(c.Name)),
		span("title", p.titled(c.Name, c.Title, c.Project), g.If(!pressing, g.Group{space(), news(c)})),
		span("pull", with(c.PR, func(pr *task.PullRequest) g.Node { return line(pr.Ref.String()) })),
		span("ci", verdict(c.CIRemark())),
		span("status", pill(c.Status())),
		span("age", line(board.Since(p.Now, c.Since))),
		g.If(!pressing && (len(c.Flags) > 0 || c.Next.Kind != ""), div("under", nextStep(c.Next), flags(c.Flags))),
	)
}

func (p *page) qualified(project task.Project, key string) string {
	return project.Qualify(key, len(p.Projects) > 1)
}

// titled names the project too, if there are several.
func (p *page) titled(name, title string, project task.Project) g.Node {
	return g.Group{line(title), g.If(len(p.Projects) > 1 && !project.Names(name), g.Group{g.Text("\u2002"), span("project", line(project))})}
}
