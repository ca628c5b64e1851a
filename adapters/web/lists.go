package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/board"
	"pablo/core/task"
	"pablo/core/timeline"
)

// mostListed is how many runs or closed tasks a list holds.
const mostListed = 200

// listing is a page of rows, the newest first.
type listing struct {
	title, none, command string
	labels               g.Node
}

func list[T any](l listing, oldestFirst []T, row func(T) g.Node) g.Node {
	if len(oldestFirst) == 0 {
		return g.Group{headline(l.title), emptyState(l.none)}
	}
	slices.Reverse(oldestFirst)
	return g.Group{
		headline(l.title),
		div("panel", l.labels, g.Map(oldestFirst[:min(len(oldestFirst), mostListed)], row)),
		g.If(len(oldestFirst) > mostListed, para("aside", prose("These are the latest; `"+l.command+"` lists them all."))),
	}
}

func (p *page) closedBody(cards []board.Card) g.Node {
	return list(listing{title: "Closed", none: "No task has been closed yet.", command: "pablo tasks --all"}, cards, p.row)
}

func runsBody(runs []runView) g.Node {
	label := func(class, name string) g.Node { return span(class, g.Text(name)) }
	return list(listing{
		title: "Runs", none: "No runs yet; `pablo agent NAME` launches one.", command: "pablo runs",
		labels: div("row run labels", label("name", "Run"), label("status", "Status"), label("title", "Task"),
			label("figure", "Took"), label("figure", "Tokens"), label("figure", "Cost"), label("age", "Age")),
	}, runs, runView.row)
}

func (r runView) row() g.Node {
	why := cmp.Or(r.Error, r.Hold.Why)
	return h.A(h.Class("row run"), r.id("run"), r.link(),
		span("name", span("muted", line(fmt.Sprint(r.ID))), space(), line(r.Name)),
		span("status", verdict(timeline.Status(r.Status))),
		span("title", span("key", line(r.TaskName)), space(), line(r.Title)),
		span("figure", line(r.took())),
		span("figure", line(timeline.Tokens(r.Usage.Tokens))),
		span("figure", line(timeline.Cost(r.Usage.Cost))),
		span("age", line(board.Since(r.now, r.Queued))),
		g.If(why != "", para("under muted", prose(timeline.Gist(why)))),
	)
}

func (p *page) inboxBody() g.Node {
	inbox := p.Inbox
	header := headline("Inbox", para("facts", g.If(!inbox.Fetched.IsZero(), fact("fetched "+board.Ago(p.Now, inbox.Fetched)))))
	switch {
	case len(inbox.Items) > 0:
		return g.Group{header, div("panel", g.Map(inbox.Items, p.item)), para("aside", prose("`pablo start ISSUE` or `pablo adopt PR` makes a task of one."))}
	case inbox.Fetched.IsZero():
		return g.Group{header, emptyState("The inbox has not been fetched; the cockpit and `pablo issues` do that.")}
	default:
		return g.Group{header, emptyState("Nothing that is assigned to you is without a task.")}
	}
}

func (p *page) item(item task.InboxItem) g.Node {
	row := func(url, key, title, status string, updated time.Time) g.Node {
		return h.A(h.Class("row item"), keyed("item", item.Project, key, url), externalLink(url), span("key", line(p.qualified(item.Project, key))), span("title", p.titled(p.qualified(item.Project, key), title, item.Project)),
			span("status", pill(board.Remark{Text: status})), span("age", line(board.Since(p.Now, updated))))
	}
	switch issue, pull := item.Issue, item.Pull; {
	case issue != nil:
		return row(issue.URL, string(issue.Ref.Key), issue.Title, issue.Status, issue.Updated)
	case pull.Draft:
		return row(pull.URL, pull.Ref.String(), pull.Title, "draft "+pull.Ref.Words().Pull, pull.Updated)
	default:
		return row(pull.URL, pull.Ref.String(), pull.Title, pull.Ref.Words().Pull, pull.Updated)
	}
}
