package web

import (
	"cmp"
	"fmt"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/english"
	"pablo/core/task"
	"pablo/core/timeline"
)

func (r runView) phases() g.Node {
	t := timeline.Of(r.Run, r.now)
	return div("phases", r.id("phases"),
		indexed(t.Lanes, r.phase),
		para("axis", span("name", g.Text("total")), span("track", g.If(t.Shortened, g.Text("waits are drawn shortened"))), span("tries"),
			span("figure", line(r.took())), span("figure", line(timeline.Cost(r.Usage.Cost)))),
	)
}

func (r runView) phase(position int, lane timeline.Lane) g.Node {
	standing, passed, retried := lane.Standing, lane.Verdict == task.PhasePassed, len(lane.Tries) > 1
	summary := g.If(timeline.Gist(lane.Summary) != timeline.Gist(r.Error), para("said", prose(timeline.Gist(lane.Summary))))
	if passed {
		summary = div("markdown", g.Raw(markdown(lane.Summary)))
	}
	return h.Details(h.Class("phase"), h.ID(fmt.Sprintf("phase-%d-%d", r.ID, position)), g.If(standing.Text == "failed" || standing.Text == "held", h.Open()),
		h.Summary(
			span("name", mark(standing.Tone), h.Span(line(lane.Label))),
			track(lane),
			span("tries", either(retried, g.Textf("%d tries", len(lane.Tries)), g.If(!passed, line(standing.Text)))),
			span("figure", line(timeline.Took(lane.Took()))),
			span("figure", line(timeline.Cost(lane.Usage.Cost))),
		),
		div("account",
			g.If(lane.Title != "", h.P(h.B(line(lane.Title)))),
			g.If(lane.Summary != "", summary),
			para("facts", fact(standing.Text), fact(cmp.Or(lane.Agent, "no agent")), fact(lane.Model), usage(lane.Usage), fact(lane.Commit.Short())),
			g.Map(lane.Tries, func(try timeline.Try) g.Node {
				return g.If(retried || len(try.Gates) > 0 || try.Problem != "", attempt(try))
			}),
		),
	)
}

func track(lane timeline.Lane) g.Node {
	work := lane.Work()
	return h.SVG(picture("track", lane.Standing.Text+" after "+english.Count(len(work), "attempt")),
		bar("wait", lane.Stretch, g.Attr("y", "7"), h.Height("2")),
		g.Map(work, func(try timeline.Try) g.Node {
			return bar(tone(try.Standing.Tone), try.Stretch, h.Height("16"), g.Attr("rx", "4"),
				h.TitleEl(g.If(try.Number > 0, g.Textf("attempt %d: ", try.Number)), g.Textf("%s, %s", try.Standing.Text, timeline.Took(try.Took()))))
		}),
	)
}

func bar(class string, s timeline.Stretch, more ...g.Node) g.Node {
	const thinnest = 0.012
	percent := func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
	return g.El("rect", h.Class(class), g.Attr("x", percent(min(s.From, 1-thinnest))), h.Width(percent(max(s.To-s.From, thinnest))), g.Group(more))
}

func attempt(try timeline.Try) g.Node {
	return div("attempt "+tone(try.Standing.Tone),
		para("facts", h.B(g.Textf("Attempt %d", try.Number)), h.Span(line(try.Standing.Text), g.If(try.Repeats, g.Text(", just as before"))),
			fact(timeline.Took(try.Took())), usage(try.Usage)),
		g.If(try.Summary != "", para("said", prose(try.Summary))),
		g.If(try.Problem != "" && !try.RedGate(), para("said", prose(try.Problem))),
		g.Map(try.Gates, func(gate task.GateResult) g.Node {
			return g.Group{
				para("gate", h.I(either(gate.Passed, picture("mark good", "passed"), picture("mark bad", "failed"))),
					h.Code(line(gate.Command)), span("muted", line(timeline.Took(gate.Took)))),
				g.If(gate.Output != "" && !try.Repeats, h.Pre(h.TabIndex("0"), output(gate.Output))),
			}
		}),
	)
}
