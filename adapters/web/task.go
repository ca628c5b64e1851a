package web

import (
	"fmt"
	"slices"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline"
)

// taskView is a task at one moment. Its page lists the newest first.
type taskView struct {
	query.Detail
	written []task.ThreadView
	now     time.Time
}

func (t taskView) body() g.Node {
	return g.Group{
		h.Header(h.Class("heading"), h.ID("heading"),
			para("facts", span("key", line(t.Name)), g.If(!t.Project.Names(t.Name), h.Span(line(t.Project)))),
			h.H1(line(t.Title)),
			para("standing", span("pill state", state(t.Emoji, t.StateName)), g.If(t.Next.Rank.NeedsYou(), span("pill turn-pill", g.Text("your turn"))),
				pill(t.Status()), since(t.now, t.Since, t.Cause)),
			flags(t.Flags),
		),
		g.If(t.Next.Kind != "", h.Section(h.Class("panel box next"), h.ID("next"), h.Aria("label", "Next step"), nextStep(t.Next), copyable("next-command", t.Next.Command))),
		div("columns", h.ID("columns"),
			div("main",
				g.If(t.Request != "" && t.Request != t.Title, box("request", h.H2(g.Text("Request")), div("markdown", g.Raw(markdown(t.Request))))),
				t.causes(), t.threads(), t.runs(), t.history(),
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
			h.Summary(h.H2(line(r.Name)), verdict(timeline.Status(r.Status)), span("facts", fact(board.Ago(r.now, r.Queued)), fact(r.took()), usage(r.Usage))),
			div("inside", r.outcome(), para("more", h.A(r.link(), g.Textf("Run %d and its log", r.ID)))),
		))
		reported = reported || r.Name != task.Setup && r.Report != ""
	}
	return panels
}

func (t taskView) history() g.Node {
	// They are numbered from the oldest, so that each keeps its id as more are added.
	items := indexed(t.Moments(), func(i int, m query.Moment) g.Node {
		what := para("muted", prose(m.Note))
		if move := m.Move; move != nil {
			what = g.Group{
				h.P(g.If(move.From != "", g.Group{span("muted", line(t.Naming.Of(move.From)+" →")), space()}), h.B(line(t.Naming.Of(move.To))), g.If(move.By == task.ByUser, mutedNote(g.Text("by you")))),
				h.P(prose(move.Why)),
			}
		}
		return h.Li(h.ID(fmt.Sprint("moment-", i+1)), g.If(m.Move != nil, h.Class("move")),
			h.Time(h.DateTime(m.At.Format(time.RFC3339)), line(board.Clock(t.now, m.At))), h.Div(what))
	})
	slices.Reverse(items)
	return g.If(len(items) > 0, box("history", h.H2(g.Text("History")), h.Ol(h.Class("history"), items)))
}

func (t taskView) merge() g.Node {
	standing := t.MergeRemark()
	return box("merge", h.H2(g.Text("Merge "), pill(standing)),
		g.Map(t.Blockers(), func(blocker board.Remark) g.Node {
			return div("entry", mark(blocker.Tone), h.Span(prose(blocker.Text)))
		}),
		g.If(t.Merge.Ready(), div("entry", mark(board.Good), h.Span(g.Text("Nothing blocks "), h.Code(line(t.PR.Head.Short())), line(" → "+t.PR.Base)))),
	)
}

// causes says why each failed check has failed, once for those that have failed alike.
func (t taskView) causes() g.Node {
	groups := t.FailuresByCause()
	return g.If(len(groups) > 0, box("causes", h.H2(g.Text("Why CI is red")), g.Map(groups, func(group []lifecycle.FailedCheck) g.Node {
		first, names := group[0], make([]string, len(group))
		for i, failed := range group {
			names[i] = failed.Name
		}
		return div("failure", keyed("cause", first.Name, first.ID),
			para("standing", mark(board.Bad), h.B(line(english.Some(names))),
				g.Map(first.Remarks(t.Base), func(remark string) g.Node { return pill(board.Remark{Text: remark, Tone: board.Warning}) })),
			g.If(first.Failure.Cause != "", h.Pre(output(first.Failure.Cause))),
			g.If(first.Failure.Error != "", para("muted", prose(first.Failure.Error))),
			g.If(first.Failure.Command != "", para("more muted", g.Text("The step ran "), h.Code(output(first.Failure.Command)))),
		)
	})))
}

func (t taskView) checks() g.Node {
	seen := map[string]int{}
	entries := func(checks []task.Check, t board.Tone) g.Node {
		return g.Map(checks, func(check task.Check) g.Node {
			seen[check.Name]++ // two workflows may each have a job of that name
			return div("entry", keyed("check", check.Name, seen[check.Name]), mark(t),
				h.A(keyed("to-check", check.Name, seen[check.Name]), externalLink(check.URL), with(safeURL(check.URL), h.Title), line(check.Name)),
				span("muted", g.If(t == board.Quiet, g.Text("ignored, ")), line(english.Constant(check.State))),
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
	for _, review := range slices.Backward(t.Verdicts()) {
		entries = append(entries, div("entry", mark(review.Tone),
			h.Span(line(review.Author.String()), mutedNote(line(english.Constant(review.State)))), span("muted", line(board.Since(t.now, review.At)))))
	}
	return box("reviews", h.H2(g.Text("Reviews "), g.If(t.HasOpenPR() && !t.PR.Draft && !t.Unjudged, fact(t.ApprovalWords()))),
		either(len(entries) > 0, entries, para("muted", g.Text("None yet."))))
}

func (t taskView) places() g.Node {
	place := func(name string, where ...g.Node) g.Node { return g.Group{h.Dt(g.Text(name)), h.Dd(where...)} }
	return box("places", h.H2(g.Textf("Task %d", t.ID)), h.Dl(
		with(t.Issue, func(issue *task.Issue) g.Node {
			return place("Issue", h.A(h.ID("to-issue"), externalLink(issue.URL), line(issue.Ref.Key)), mutedNote(line(issue.Status)))
		}),
		with(t.PR, func(pr *task.PullRequest) g.Node {
			return place(pr.Ref.Words().Title, h.A(h.ID("to-pull"), externalLink(pr.URL), line(pr.Ref.String())), mutedNote(line(board.PullStatus(pr.PullSummary))))
		}),
		place("Branch", copyable("branch", string(t.Branch)), mutedNote(line("onto "+t.Base))),
		g.If(t.HasWorktree, place("Worktree", copyable("worktree", t.Worktree))),
		with(t.Resume(), func(command string) g.Node { return place("Session", copyable("resume", command)) }),
	))
}
