package web

import (
	"fmt"
	"slices"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline"
)

// taskView is a task at one moment. Its page lists the newest first.
type taskView struct {
	query.Detail
	now time.Time
}

func (t taskView) body() g.Node {
	return g.Group{
		h.Header(h.Class("heading"), h.ID("heading"),
			para("facts", span("key", line(t.Label())), h.Span(line(t.Project))),
			h.H1(line(t.Title)),
			para("standing", span("pill state", state(t.Emoji, t.State)), g.If(t.YourTurn, span("pill turn-pill", g.Text("your turn"))),
				pill(t.Status()), since(t.now, t.Since, t.Cause)),
			flags(t.Flags),
		),
		div("columns", h.ID("columns"),
			div("main",
				g.If(t.Request != "" && t.Request != t.Title, box("request", h.H2(g.Text("Request")), div("markdown", g.Raw(markdown(t.Request))))),
				t.runs(), t.history(),
			),
			h.Aside(g.Iff(t.Merge != nil, t.merge), g.Iff(t.PR != nil, t.checks), g.Iff(t.PR != nil, t.reviews), t.places()),
		),
	}
}

// runs unfolds the newest that has reported, and all since.
func (t taskView) runs() g.Node {
	if len(t.Runs) == 0 {
		return box("no-runs", para("muted", prose(fmt.Sprintf("No agent has reported; `pablo agent NAME %d` launches one.", t.ID))))
	}
	var panels g.Group
	reported := false
	for _, r := range slices.Backward(viewsOf(t.Runs, t.PR, t.now)) {
		r.RunView = r.BesideQuestion()
		panels = append(panels, h.Details(h.Class("panel"), r.id("run"), g.If(!reported && (r.Name != task.Setup || r.Status != task.RunDone), h.Open()),
			h.Summary(h.H2(line(r.Name)), verdict(timeline.Status(r.Status)), span("facts", fact(ago(r.now, r.Queued)), fact(r.took()), usage(r.Usage))),
			div("inside", r.outcome(), para("more", h.A(r.link(), g.Textf("Run %d and its log", r.ID)))),
		))
		reported = reported || r.Name != task.Setup && r.Report != ""
	}
	return panels
}

// historyEntry is a transition or a note.
type historyEntry struct {
	at   time.Time
	move bool
	what g.Node
}

func (t taskView) history() g.Node {
	var moments []historyEntry
	for _, move := range t.History {
		moments = append(moments, historyEntry{move.At, true, g.Group{
			h.P(g.If(move.From != "", g.Group{span("muted", line(move.From+" →")), space()}), h.B(line(move.To)), g.If(move.By == task.ByUser, mutedNote(g.Text("by you")))),
			h.P(prose(move.Why)),
		}})
	}
	for _, note := range t.Notes {
		moments = append(moments, historyEntry{note.At, false, para("muted", prose(note.Text))})
	}
	slices.SortStableFunc(moments, func(a, b historyEntry) int { return a.at.Compare(b.at) })
	// They are numbered from the oldest, so that each keeps its id as more are added.
	items := indexed(moments, func(i int, m historyEntry) g.Node {
		return h.Li(h.ID(fmt.Sprint("moment-", i+1)), g.If(m.move, h.Class("move")),
			h.Time(h.DateTime(m.at.Format(time.RFC3339)), line(clock(t.now, m.at))), h.Div(m.what))
	})
	slices.Reverse(items)
	return g.If(len(items) > 0, box("history", h.H2(g.Text("History")), h.Ol(h.Class("history"), items)))
}

func (t taskView) merge() g.Node {
	return box("merge", h.H2(g.Text("Merge "), h.Span(line(t.MergeRemark().Text))), g.Map(t.Blockers(), func(blocker board.Remark) g.Node {
		return div("entry", mark(blocker.Tone), h.Span(prose(blocker.Text)))
	}))
}

func (t taskView) checks() g.Node {
	entries := func(checks []task.Check, t board.Tone) g.Node {
		return g.Map(checks, func(check task.Check) g.Node {
			return div("entry", mark(t),
				h.A(externalLink(check.URL), with(safeURL(check.URL), h.Title), line(check.Name)),
				span("muted", g.If(t == board.Quiet, g.Text("ignored, ")), lowerWords(check.State)),
				g.If(check.Description != "" && t != board.Good, para("muted", line(check.Description))),
			)
		})
	}
	c := t.Checks
	return box("checks",
		h.H2(g.Text("Checks "), g.If(c.Total() > 0, h.Span(g.Textf("%d of %d passed", len(c.Passed), c.Total())))),
		entries(c.Failed, board.Bad), entries(c.Unfinished, board.Busy), entries(c.Passed, board.Good), entries(c.Ignored, board.Quiet),
		g.If(c.Total()+len(c.Ignored) == 0, para("muted", g.Text("None has been reported on "), h.Code(line(t.PR.Head.Short())), g.Text("."))),
	)
}

func (t taskView) reviews() g.Node {
	var entries g.Group
	for _, review := range slices.Backward(t.PR.Reviews) {
		if review.State != task.ReviewPending && !review.Reply {
			entries = append(entries, div("entry", mark(t.reviewTone(review)),
				h.Span(line(review.Author.String()), mutedNote(lowerWords(review.State))), span("muted", line(age(t.now, review.At)))))
		}
	}
	count := fmt.Sprintf("%d of %s", len(t.Reviews.Approvals), lifecycle.Count(t.Reviews.Needed, "approval"))
	return box("reviews", h.H2(g.Text("Reviews "), g.If(t.HasOpenPR() && !t.PR.Draft, fact(count))),
		either(len(entries) > 0, entries, para("muted", g.Text("None yet."))))
}

// reviewTone marks the reviews that count in this round, and those that sent the task back.
func (t taskView) reviewTone(review task.Review) board.Tone {
	same := func(other task.Review) bool { return other.ID == review.ID }
	switch {
	case slices.ContainsFunc(t.Reviews.Approvals, same):
		return board.Good
	case slices.ContainsFunc(t.Reviews.Feedback, same), review.State != task.ReviewApproved && slices.Contains(t.Cause.Reviews, review.ID):
		return board.Bad
	default:
		return board.Quiet
	}
}

func (t taskView) places() g.Node {
	place := func(name string, where ...g.Node) g.Node { return g.Group{h.Dt(g.Text(name)), h.Dd(where...)} }
	return box("places", h.H2(g.Textf("Task %d", t.ID)), h.Dl(
		with(t.Issue, func(issue *task.Issue) g.Node {
			return place("Issue", h.A(externalLink(issue.URL), line(issue.Ref.Key)), mutedNote(line(issue.Status)))
		}),
		with(t.PR, func(pr *task.PullRequest) g.Node {
			return place("Pull request", h.A(externalLink(pr.URL), line(pr.Ref.String())), mutedNote(either(pr.Draft && t.HasOpenPR(), g.Text("draft"), line(pr.State))))
		}),
		place("Branch", h.Code(h.Class("copy"), line(t.Branch)), mutedNote(line("onto "+t.Base))),
		g.If(t.Worktree != "", place("Worktree", h.Code(h.Class("copy"), output(t.Worktree)))),
	))
}
