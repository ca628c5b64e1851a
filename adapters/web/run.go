package web

import (
	"fmt"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/timeline"
)

// runView is a run at one moment.
type runView struct {
	query.RunView
	now time.Time
	// outdated is set for a diagnosis of CI on an earlier commit.
	outdated bool
}

func viewsOf(runs []query.RunView, pr *task.PullRequest, now time.Time) []runView {
	views := make([]runView, len(runs))
	for i, run := range runs {
		views[i] = runView{run, now, timeline.Outdated(run.Run, pr)}
	}
	return views
}

func (r runView) id(of string) g.Node { return h.ID(fmt.Sprintf("%s-%d", of, r.ID)) }

func (r runView) link() g.Node { return h.Href(fmt.Sprintf("/tasks/%d/runs/%d", r.Task, r.ID)) }

func (r runView) took() string { return timeline.Took(r.Duration(r.now)) }

// since is when something began, and why.
func since(now, then time.Time, cause task.Cause) g.Node {
	return span("muted", line(board.Ago(now, then)), g.If(cause.Why != "", g.Group{g.Text(": "), prose(cause.Why)}))
}

func usage(u task.Usage) g.Node {
	return g.Group{with(timeline.Tokens(u.Tokens), func(n string) g.Node { return fact(n + " tokens") }), fact(timeline.Cost(u.Cost))}
}

func (r runView) body(log g.Node) g.Node {
	total := func(name, figure string) g.Node {
		return g.If(figure != "", div("panel", h.Dt(g.Text(name)), h.Dd(g.Text(figure))))
	}
	return g.Group{
		h.Header(h.Class("heading"), h.ID("heading"),
			para("facts", h.A(taskPath(r.Task), span("key", line(r.TaskName)), space(), line(r.Title))),
			h.H1(line(r.Name), mutedNote(g.Textf("run %d", r.ID))),
			para("standing", pill(timeline.Status(r.Status)), since(r.now, r.Queued, r.Cause)),
		),
		div("main", h.ID("run"),
			h.Dl(h.Class("totals"), h.ID("totals"),
				total("Took", r.took()), total("Tokens", timeline.Tokens(r.Usage.Tokens)), total("Cost", timeline.Cost(r.Usage.Cost)),
				g.If(r.Usage.Steps != 0, total("Steps", fmt.Sprint(r.Usage.Steps))),
			),
			h.Section(h.Class("panel box inside"), h.ID("outcome"), r.outcome()),
			g.If(r.Harness != "" || r.Resume != "", box("session",
				h.H2(g.Text("Session "), h.Span(line(r.Harness), space(), line(r.Model))),
				either(r.Resume != "", copyable("resume", r.Resume), para("muted", g.Text("There is none to reopen."))),
			)),
			log,
		),
	}
}

func (r runView) outcome() g.Node {
	var report g.Node
	switch {
	case r.Report != "" && r.Report != r.Error:
		report = div("markdown", r.id("report"), g.Raw(markdown(r.Report)))
	case len(r.Phases) == 0 && r.Error == "":
		report = para("muted", either(r.Status.Active(), g.Text("No report yet."), g.Text("No report.")))
	}
	return g.Group{
		g.If(r.outdated, banner(board.Warning, "Outdated.", g.Text("This is about "), h.Code(line(r.Head.Short())), g.Text(", not the latest commit."))),
		g.Map(r.Messages, r.message),
		g.If(r.Doing != "", para("muted", line("→ "+r.Doing))),
		g.If(r.Error != "", banner(timeline.Status(r.Status).Tone, "", prose(timeline.Gist(r.Error)))),
		g.If(r.Status == task.RunHeld, r.hold()),
		g.Iff(len(r.Phases) > 0, r.phases),
		report,
	}
}

// message is what the user has told the agent, after what that had said before.
func (r runView) message(m task.Message) g.Node {
	return g.Group{
		g.If(m.After != "", div("markdown", g.Raw(markdown(m.After)))),
		banner(timeline.Delivery(r.Run, m).Tone, "You:", line(m.Text), with(timeline.Delivery(r.Run, m).Text, func(how string) g.Node { return mutedNote(g.Text(how)) })),
	}
}

func (r runView) hold() g.Node {
	if r.Hold.Question != "" {
		return banner(board.Warning, "Held for your answer.", mutedNote(prose(fmt.Sprintf("`pablo tell %d -m TEXT` gives it, `pablo deny %[1]d` ends the run.", r.Task))))
	}
	lead := "Held."
	if r.Hold.Phase != "" {
		lead = "Held at " + text.Line(r.Hold.Phase) + "."
	}
	return banner(board.Warning, lead, prose(r.Hold.Why),
		g.If(r.Hold.ForPerson(), mutedNote(prose(fmt.Sprintf("`pablo approve %d` goes on, `pablo deny %[1]d` ends it.", r.Task)))))
}
